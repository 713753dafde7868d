// A single-page app keeps its token where only its scripts can read it, so it gives us a function for its headers.
import { endpoint, setBasePath } from "./manifest";

type HeaderValues = Record<string, string | null | undefined>;

export interface PageOptions {
  /** The headers that say who is signed in. It is called before each request and twice a second. */
  headers?: () => HeaderValues | null | undefined | Promise<HeaderValues | null | undefined>;
  /** The path that the app is served under, such as "/shop". The script tag and the app's own views know it. */
  basePath?: string;
}

const POLL = 500;
const TIMEOUT = 30_000;
/** Tells the server to go by the site's own login alone, and not by the cookie from `syncCookie`. */
export const OWN_HEADERS = { "Bothways-Own-Headers": "1" };

let source: PageOptions["headers"];
let current: Record<string, string> | undefined;
let reading: Promise<void> | undefined;
let syncing: Promise<boolean> = Promise.resolve(true);
let onChange: (() => void) | undefined;

/** Tell the client about the site that it runs on. A widget ignores it. */
export function configure({ headers, basePath }: PageOptions): void {
  if (basePath !== undefined) setBasePath(basePath);
  if (!headers || !onChange) return;
  if (!source) {
    // Storage events do not fire in the tab that wrote, and a token may be kept anywhere else.
    setInterval(readHeaders, POLL);
    addEventListener("pagehide", readHeaders);
  }
  source = headers;
  readHeaders();
}

export const hasSiteHeaders = (): boolean => source !== undefined;

/** The headers as they were last read. */
export const siteHeaders = (): Record<string, string> => ({ ...current, ...(source && OWN_HEADERS) });

export function onHeadersChange(listener: () => void): void {
  onChange = listener;
}

/** Ask the site's function again. One that throws, as token libraries do for a stranger, gives no headers. */
export function readHeaders(): Promise<void> | undefined {
  if (!source) return;
  reading ??= (async () => source())()
    .catch(() => undefined)
    .then((given) => {
      reading = undefined;
      const headers = Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value));
      if (JSON.stringify(headers) === JSON.stringify(current)) return;
      current = headers as Record<string, string>;
      syncCookie();
      onChange?.();
    });
  return reading;
}

/** Trade the headers for a brief cookie, since a WebSocket or a navigation cannot carry them. */
export function syncCookie(): Promise<boolean> {
  const send = () =>
    fetch(endpoint("session"), {
      method: "POST",
      headers: siteHeaders(),
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT),
    });
  // In order, so that a sign-out is never overtaken by the sign-in before it.
  syncing = syncing.then(send).then(
    (response) => response.ok,
    () => false,
  );
  return syncing;
}

/** Resolves, once no trade is under way, to whether the last one worked. */
export const cookieSynced = (): Promise<boolean> => syncing;
