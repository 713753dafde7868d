// The service worker. It shows the editor while the server is down, but only to whoever is signed in.
import { forgetPage, keepPage, keptPage, removeSentCopies, SIGN_OUTS } from "./shelf";

// TypeScript cannot load its worker types beside the DOM's, which the rest of this folder needs.
interface FetchEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
  waitUntil(work: Promise<unknown>): void;
}
declare const self: {
  onfetch(event: FetchEvent): void;
  oninstall(): void;
  skipWaiting(): void;
  registration: ServiceWorkerRegistration;
};

async function editorPage(event: FetchEvent): Promise<Response> {
  const response = await fetch(event.request).catch(() => Response.error());
  if (response.type === "error" || response.status >= 500) return (await keptPage()) ?? response;
  const leaveIfOtherApp = (kept: boolean) => !kept && response.ok && self.registration.unregister();
  event.waitUntil(keepPage(response.clone()).then(leaveIfOtherApp));
  return response;
}

async function signOut(): Promise<void> {
  await forgetPage();
  new BroadcastChannel(SIGN_OUTS).postMessage(null);
  await removeSentCopies();
}

self.oninstall = () => self.skipWaiting();

self.onfetch = (event) => {
  const { mode, method, url } = event.request;
  if (mode !== "navigate") return;
  const { pathname } = new URL(url);
  if (method === "GET" && /^\/(documents\/[^/]+)?$/.test(pathname)) event.respondWith(editorPage(event));
  // Sign-in is only watched, not relayed, so that the server sees where each request really came from.
  else if (method === "POST" && pathname === "/bothways/logout") event.waitUntil(signOut());
  // Any other page of the framework may be a step towards another account.
  else if (/^\/bothways\/(?!account)/.test(pathname)) event.waitUntil(forgetPage());
};
