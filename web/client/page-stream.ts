// The change stream is a WebSocket, so any number of tabs leave HTTP/1.1's six connections free.
import { changed, sawRevision } from "./changes";
import { endpoint } from "./manifest";
import { session } from "./state";

const SIGNED_OUT = 4401;
const FIRST_RETRY = 500;
/** Also how stale a page can be where a proxy lets no WebSocket through. */
const LAST_RETRY = 5000;
const WHEN_HIDDEN = 30_000;

interface Report {
  revision: number;
  user: string;
}

/** Follow the revision by the stream, or by polling while that is down. Returns how to check at once. */
export function followStream(): () => void {
  let socket: WebSocket | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let unreachable = false;
  let refused = false;

  function refuse(): void {
    refused = true;
    socket?.close();
    if (session.get().user) session.set({ signedOut: true });
  }

  function take({ revision, user }: Report): void {
    const { user: own, signedOut } = session.get();
    if (own && own.id !== user) {
      refuse();
      return;
    }
    const back = unreachable || signedOut;
    unreachable = refused = false;
    if (signedOut) session.set({ signedOut: false });
    if (!sawRevision(revision) && back) changed();
  }

  function retryLater(): void {
    clearTimeout(timer);
    const delay = Math.min(FIRST_RETRY * 2 ** failures++, document.hidden ? WHEN_HIDDEN : LAST_RETRY);
    // Spread out, so that the pages of a restarted server do not all come back at once.
    if (!refused) timer = setTimeout(check, delay * (1 - Math.random() / 4));
  }

  function connect(): void {
    if (socket || refused) return;
    socket = new WebSocket(endpoint("changes").replace("http", "ws"));
    // A proxy may leave the handshake hanging, and polling starts only once the socket has closed.
    const silence = setTimeout(() => socket?.close(), LAST_RETRY);
    socket.onmessage = ({ data }) => {
      clearTimeout(silence);
      failures = 0;
      take(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      clearTimeout(silence);
      socket = undefined;
      if (code === SIGNED_OUT) refuse();
      retryLater();
    };
  }

  async function check(): Promise<void> {
    clearTimeout(timer);
    try {
      const response = await fetch(endpoint("revision"), {
        cache: "no-store",
        signal: AbortSignal.timeout(WHEN_HIDDEN),
      });
      if (response.status === 401) refuse();
      else if (response.ok) take(await response.json());
      else unreachable = true;
    } catch {
      unreachable = true;
    }
    if (socket) return;
    retryLater();
    connect();
  }

  // After sleep a socket can be dead without having closed, and the person may have signed in elsewhere.
  addEventListener("online", check);
  document.addEventListener("visibilitychange", () => document.hidden || check());
  connect();
  return check;
}
