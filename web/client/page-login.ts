// Signing in on a site's own pages: noticing it without a reload, and going back to the page that asked for it.
import { endpoint } from "./manifest";
import { cookieSynced, syncCookie } from "./page-headers";

/** The sign-in pages' script removes this key, since a login that follows `next` needs no help. */
const RETURN_KEY = "bothways:return";
const RETURN_WITHIN = 15 * 60_000;
const BOUNCE_WITHIN = 60_000;
const LOGIN_WITHIN = 15_000;

/** Storage throws where it is blocked or full. What it would keep then lasts as long as the page. */
export function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch (error) {
    console.warn("The session storage cannot be used.", error);
  }
}

/** Note the `next` that the login page was given, if that is a page of ours. The site's router may drop it. */
export function rememberReturn(): void {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (load?.type !== "navigate") return;
  for (const address of [load.name, document.referrer]) {
    const next = address.startsWith(`${location.origin}/`) && new URL(address).searchParams.get("next");
    if (!next || !URL.canParse(next, address)) continue;
    const url = new URL(next, address).href;
    if (!url.startsWith(endpoint(""))) continue;
    withStorage((storage) => {
      const last = JSON.parse(storage.getItem(RETURN_KEY) ?? "{}");
      if (last.tried === url && Date.now() - last.at < BOUNCE_WITHIN) {
        console.warn(
          `${url} sent this tab back to sign in. Is its cookie blocked, or PUBLIC_BASE_URL wrong?`,
        );
      } else storage.setItem(RETURN_KEY, JSON.stringify({ url, at: Date.now() }));
    });
    return;
  }
}

/** Someone is signed in. If this tab came to the site only for that, go back. */
export function returnFromLogin(): void {
  withStorage((storage) => {
    const { url, at } = JSON.parse(storage.getItem(RETURN_KEY) ?? "{}");
    if (!url) return;
    storage.setItem(RETURN_KEY, JSON.stringify({ tried: url, at: Date.now() }));
    if (Date.now() - at > RETURN_WITHIN) return;
    // Without the cookie, that page would only send the person here again.
    cookieSynced()
      .then((synced) => synced || syncCookie())
      .then((synced) => synced && location.replace(url));
  });
}

/** A login cookie cannot be seen, so watch for what goes with a change to it. */
export function watchForLogin(onPasswordSent: () => void, onMoved: () => void): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const requests = new PerformanceObserver((list) => {
    const entries = list.getEntries() as PerformanceResourceTiming[];
    const bySite = ({ name, initiatorType }: PerformanceResourceTiming) =>
      ["fetch", "xmlhttprequest"].includes(initiatorType) && !name.startsWith(endpoint(""));
    if (entries.some(bySite)) onPasswordSent();
  });
  const onSubmit = ({ target }: Event) => {
    if (!(target instanceof Element && target.querySelector("[type=password], [autocomplete$=password]")))
      return;
    requests.observe({ entryTypes: ["resource"] });
    clearTimeout(timer);
    timer = setTimeout(() => requests.disconnect(), LOGIN_WITHIN);
  };
  addEventListener("submit", onSubmit, true);
  document.addEventListener("visibilitychange", () => document.hidden || onMoved());
  let path = location.pathname + location.hash;
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", () => {
    const before = path;
    path = location.pathname + location.hash;
    if (path !== before) onMoved();
  });
}
