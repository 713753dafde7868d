import { startAt } from "./changes";
import { devModelContext } from "./dev-frame";
import { ToolError } from "./errors";
import { endpoint, type Manifest } from "./manifest";
import { callOverHttp } from "./page-call";
import { followStream } from "./page-stream";
import { offerTool, redirectTools } from "./site-tools";
import { context, session, viewState } from "./state";
import { type Surface, surface, tearDown } from "./surface";

async function fetchManifest(): Promise<Manifest> {
  const response = await fetch(endpoint("manifest"), { cache: "no-store" }).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (body?.tools) return body;
  const { code = "unavailable", message = "The server did not answer. Try again." } = body?.error ?? {};
  throw new ToolError(code, message);
}

/** Storage throws where it is blocked or full, and view state then lasts as long as the page. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch (error) {
    console.warn("The view state is not kept.", error);
  }
}

function click(attributes: Partial<HTMLAnchorElement>): boolean {
  Object.assign(document.createElement("a"), attributes).click();
  return true;
}

function offerServerTools({ tools, originTrial, framed }: Manifest): void {
  if (framed && parent !== window) redirectTools(devModelContext());
  if (originTrial) {
    const meta = { httpEquiv: "origin-trial", content: originTrial };
    document.head.append(Object.assign(document.createElement("meta"), meta));
  }
  for (const tool of tools.filter((each) => each.siteTool)) {
    offerTool(tool, (input, signal) => surface.call(tool.name, input, { signal, surface: "site_tool" }));
  }
}

/** The view on the app's own site. A page that we did not serve has no manifest in it, and fetches one. */
export function pageSurface(embedded: Manifest | undefined): Surface {
  let manifest: Promise<Manifest> | undefined;
  let checkSession: (() => void) | undefined;
  let followed = false;
  let storageKey: string | undefined;

  function follow(): void {
    followed = true;
    if (context.get().ready) checkSession ??= followStream();
  }

  function adopt(found: Manifest): Manifest {
    const { app, user, accountUrl, loginUrl, revision } = found;
    const key = `bothways:${app}:${user?.id}`;
    storageKey = key;
    withStorage((storage) =>
      viewState.set({ ...JSON.parse(storage.getItem(key) ?? "{}"), ...viewState.get() }),
    );
    session.set({ user, accountUrl, loginUrl });
    context.set({ ready: true });
    if (typeof revision === "number") startAt(revision);
    queueMicrotask(() => offerServerTools(found));
    // The stream is also how a page hears of a sign-out.
    if (user || followed) follow();
    return found;
  }

  function loadManifest(): Promise<Manifest> {
    manifest ??= fetchManifest().then(adopt, (error) => {
      manifest = undefined; // the next call tries again
      throw error;
    });
    return manifest;
  }

  if (embedded) manifest = Promise.resolve(adopt(embedded));
  addEventListener("pagehide", tearDown);
  return {
    ready: loadManifest().catch((error) =>
      console.warn(`The server's tools are not available. ${error.message}`),
    ),
    async call(name, args, options) {
      try {
        return await callOverHttp(await loadManifest(), name, args, options);
      } catch (error) {
        if (error instanceof ToolError && error.code === "unauthenticated") checkSession?.();
        throw error;
      }
    },
    follow,
    saveViewState: (state) =>
      withStorage((storage) => storageKey && storage.setItem(storageKey, JSON.stringify(state))),
    openLink: async (href) => click({ href, target: "_blank", rel: "noreferrer" }),
    async download(name, mimeType, text) {
      const href = URL.createObjectURL(new Blob([text], { type: mimeType }));
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return click({ href, download: name });
    },
    sendMessage: async () => false,
    setModelContext: async () => false,
    async requestDisplayMode() {},
  };
}
