// Moves between pages without loading a new document, so that the site tools stay registered.

/** Each part of the page as the server sent it. */
const sent = new Map<string | undefined, Node>();
let shown = withoutHash(location.href);
let navigation: AbortController | undefined;
let refreshing: AbortController | undefined;
let missedChange = false;
let onShow = () => {};

function withoutHash(url: string | URL): string {
  return String(url).replace(/#.*/, "");
}

function parts(page: Document): HTMLElement[] {
  return [...page.querySelectorAll<HTMLElement>("[data-part]")];
}

/** One of this site's pages, or undefined if the address holds something else, such as an image. */
export async function fetchPage(url: string | URL, signal?: AbortSignal) {
  const response = await fetch(url, { signal });
  if (!response.headers.get("content-type")?.startsWith("text/html")) {
    await response.body?.cancel();
    return undefined;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return parts(page).length ? { page, url: new URL(response.url), ok: response.ok } : undefined;
}

function replaceContent(live: Element, fresh: Node): void {
  live.replaceChildren(...fresh.cloneNode(true).childNodes);
}

/** Change only what the server changed, so that the rest keeps its selection, focus and scroll. */
function patch(live: ChildNode, before: Node, after: Node): void {
  if (before.isEqualNode(after)) return;
  const children = [...live.childNodes];
  if (!(live instanceof Element) || !before.cloneNode().isEqualNode(after.cloneNode())) {
    live.replaceWith(after.cloneNode(true));
  } else if (children.length === before.childNodes.length && children.length === after.childNodes.length) {
    for (const [i, child] of children.entries())
      patch(child, before.childNodes.item(i), after.childNodes.item(i));
  } else {
    replaceContent(live, after);
  }
}

function show(page: Document, { inPlace = false } = {}): void {
  document.title = page.title;
  for (const part of parts(page)) {
    const live = document.querySelector(`[data-part="${part.dataset.part}"]`);
    const before = sent.get(part.dataset.part);
    sent.set(part.dataset.part, part);
    if (live && before && inPlace) patch(live, before, part);
    else if (live) replaceContent(live, part);
  }
  onShow();
}

function anchorOf(url: URL): string {
  try {
    return decodeURIComponent(url.hash.slice(1));
  } catch {
    return url.hash.slice(1);
  }
}

function arrive(url: URL): void {
  const anchor = anchorOf(url);
  const target = anchor ? (document.getElementById(anchor) ?? document.getElementsByName(anchor)[0]) : null;
  const focused = target ?? document.querySelector("main");
  if (target) target.scrollIntoView();
  else scrollTo(0, 0);
  focused?.setAttribute("tabindex", "-1");
  focused?.focus({ preventScroll: true });
}

/** Show a page. Resolves with false if the address is no page, and rejects if the server is away. */
export async function navigate(url: URL, { restore }: { restore?: number } = {}): Promise<boolean> {
  navigation?.abort();
  refreshing?.abort();
  const mine = new AbortController();
  navigation = mine;
  document.body.classList.add("loading");
  try {
    const loaded = await fetchPage(url, mine.signal);
    if (!loaded) return false;
    loaded.url.hash = url.hash;
    if (restore === undefined && loaded.url.href !== location.href) {
      history.replaceState({ scroll: scrollY }, "");
      history.pushState(null, "", loaded.url);
    }
    shown = withoutHash(location.href);
    document.querySelector<HTMLElement>("nav.pages")?.togglePopover?.(false);
    show(loaded.page);
    if (restore) scrollTo(0, restore);
    else arrive(loaded.url);
    return true;
  } finally {
    if (navigation === mine) {
      navigation = undefined;
      document.body.classList.remove("loading");
      if (missedChange) void refresh();
    }
  }
}

/** Navigate, and leave to the browser whatever this cannot show, errors included. */
export function follow(url: URL, options?: { restore?: number }): void {
  navigate(url, options).then(
    (done) => done || location.assign(url),
    (error) => error.name === "AbortError" || location.assign(url),
  );
}

/** Bring the open page up to date, in place. */
export async function refresh(): Promise<void> {
  missedChange = navigation !== undefined || refreshing !== undefined;
  if (missedChange) return;
  refreshing = new AbortController();
  // If the server is away, the change stream reports again when it is back.
  const loaded = await fetchPage(shown, refreshing.signal).catch(() => undefined);
  if (loaded && !refreshing.signal.aborted) show(loaded.page, { inPlace: true });
  refreshing = undefined;
  if (missedChange) await refresh();
}

function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a[href]") : null;
  if (!(link instanceof HTMLAnchorElement) || link.origin !== location.origin) return;
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (link.hash && withoutHash(link.href) === shown) return;
  event.preventDefault();
  follow(new URL(link.href));
}

/** Start routing. `listener` runs now, and whenever new content has been put in the page. */
export function startRouter(listener: () => void): void {
  for (const part of parts(document)) sent.set(part.dataset.part, part.cloneNode(true));
  onShow = listener;
  onShow();
  addEventListener("click", onClick);
  addEventListener("popstate", ({ state }) => {
    if (withoutHash(location.href) !== shown) follow(new URL(location.href), { restore: state?.scroll ?? 0 });
    else navigation?.abort();
  });
}
