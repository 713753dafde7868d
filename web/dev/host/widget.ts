// One widget in a chat: the official AppBridge, and a sandbox on a second origin.
import type {
  CallToolResult,
  JSONRPCMessage,
  ListResourcesResult,
  ReadResourceResult,
  Tool,
} from "@modelcontextprotocol/client";
import {
  AppBridge,
  buildAllowAttribute,
  getToolUiResourceUri,
  getViewDisplayModes,
  isToolVisibilityModelOnly,
  type McpUiDisplayMode,
  type McpUiDownloadFileRequest,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  type McpUiMessageRequest,
  type McpUiResourceMeta,
  type McpUiUpdateModelContextRequest,
  PostMessageTransport,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type Json, type Link, LinkError, type Traffic } from "./link";

const HANDSHAKE_SECONDS = 30;
export const TEARDOWN_SECONDS = 10;
/** The tallest inline widget that Claude documents. */
export const INLINE_HEIGHT = 500;
const CAPABILITIES: McpUiHostCapabilities = {
  openLinks: {},
  downloadFile: {},
  serverTools: {},
  serverResources: {},
  logging: {},
  message: { text: {} },
  updateModelContext: { text: {}, structuredContent: {} },
  viewState: { maxBytes: 65_536 },
};

export interface WidgetOptions {
  container: HTMLElement;
  link: Link;
  sandboxOrigin: string;
  tool: Tool;
  tools: Tool[];
  context: McpUiHostContext;
  onTraffic(traffic: Traffic): void;
  /** Something that the view's own console would show: a CSP violation or an uncaught error. */
  onProblem(problem: string): void;
  onDisplayMode?(mode: McpUiDisplayMode): void;
  onModelContext?(params: McpUiUpdateModelContextRequest["params"]): void;
  onMessage?(params: McpUiMessageRequest["params"]): void;
  onOpenLink?(url: string): void;
  onDownload?(params: McpUiDownloadFileRequest["params"]): void;
  onTeardownRequest?(): void;
}

export function defaultContext(): McpUiHostContext {
  return {
    theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    displayMode: "inline",
    availableDisplayModes: ["inline", "fullscreen", "pip"],
    containerDimensions: { maxHeight: INLINE_HEIGHT },
    platform: "web",
    viewState: null,
  };
}

export class Widget {
  context: McpUiHostContext;
  private readonly frame = document.createElement("iframe");
  private readonly bridge: AppBridge;
  private readonly closed = new AbortController();
  private meta?: McpUiResourceMeta;
  private height = 150;
  private ready = false;

  constructor(private readonly options: WidgetOptions) {
    this.context = { ...options.context, toolInfo: { tool: options.tool } };
    this.bridge = new AppBridge(null, { name: "bothways", version: "1" }, CAPABILITIES, {
      hostContext: this.context,
    });
    this.serveRequests();
    this.serveInterface();
  }

  /** Load the view, and resolve once it has finished its handshake. */
  async open() {
    const { html, meta } = await readView(this.options.link, this.options.tool);
    this.closed.signal.throwIfAborted();
    this.meta = meta;
    const { frame, bridge } = this;
    const allow = buildAllowAttribute(meta?.permissions);
    frame.title = `Widget of ${this.options.tool.name}`;
    frame.allow = allow;
    // No allow-forms, allow-popups or allow-modals: some hosts leave them out.
    frame.sandbox.value = "allow-scripts allow-same-origin";
    const query = new URLSearchParams({ csp: JSON.stringify(meta?.csp ?? {}), allow });
    frame.src = `${this.options.sandboxOrigin}/sandbox?${query}`;
    this.resize();
    this.options.container.append(frame);
    bridge.onsandboxready = () => void bridge.sendSandboxResourceReady({ html, csp: meta?.csp });
    const initialized = this.handshake();
    await bridge.connect(this.transport());
    await initialized;
    this.ready = true;
    bridge.setHostContext(this.context);
  }

  sendInput(input: Json) {
    return this.bridge.sendToolInput({ arguments: input });
  }

  sendResult(result: CallToolResult) {
    return this.bridge.sendToolResult(result);
  }

  sendCancelled(reason: string) {
    return this.bridge.sendToolCancelled({ reason });
  }

  setContext(changes: McpUiHostContext) {
    this.context = { ...this.context, ...changes };
    if (this.ready) this.bridge.setHostContext(this.context);
    this.resize();
  }

  /** Let the view finish its work, then remove it. */
  async close() {
    if (this.closed.signal.aborted) return;
    if (this.ready) {
      this.ready = false;
      await this.bridge
        .teardownResource({}, { timeout: TEARDOWN_SECONDS * 1000 })
        .catch((error) => this.options.onProblem(`The view did not confirm its teardown: ${error.message}`));
    }
    this.closed.abort();
    await this.bridge.close();
    this.frame.remove();
  }

  private handshake() {
    return new Promise<void>((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`The view did not finish ui/initialize in ${HANDSHAKE_SECONDS} seconds.`)),
        HANDSHAKE_SECONDS * 1000,
      );
      this.closed.signal.addEventListener("abort", () => reject(this.closed.signal.reason));
      this.bridge.oninitialized = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private transport() {
    const proxy = this.frame.contentWindow as Window;
    const { onTraffic, onProblem } = this.options;
    const labels = new Map<string, string>();
    const record = (from: "host" | "widget", message: JSONRPCMessage) => {
      const to = from === "host" ? "widget" : "host";
      const { id, method, params } = message as { id?: unknown; method?: string; params?: Json };
      const asked = `${method ? from : to} ${id}`;
      const label = method ? `${method} ${params?.name ?? ""}`.trim() : labels.get(asked);
      if (label && method && id !== undefined) labels.set(asked, label);
      else labels.delete(asked);
      onTraffic({ from, to, label: label ?? "reply", message });
    };
    const listener = ({ source, data }: MessageEvent) => {
      if (source !== proxy) return;
      if (data?.jsonrpc) record("widget", data);
      else if (typeof data?.problem === "string") onProblem(data.problem);
    };
    addEventListener("message", listener, { signal: this.closed.signal });
    const transport = new PostMessageTransport(proxy, proxy);
    transport.send = async (message: JSONRPCMessage) => {
      record("host", message);
      proxy.postMessage(message, this.options.sandboxOrigin);
    };
    return transport;
  }

  private serveRequests() {
    const { bridge } = this;
    const { link, tools } = this.options;
    bridge.oncalltool = (params, { mcpReq: { signal } }) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (tool && isToolVisibilityModelOnly(tool)) {
        throw new LinkError(`${tool.name} is not visible to widgets.`, -32602);
      }
      const progressToken = params._meta?.progressToken;
      return link.request("tools/call", params, {
        signal,
        onProgress: ({ progress, total, message }) => {
          if (progressToken === undefined) return;
          const params = {
            progressToken,
            progress,
            total: total ?? undefined,
            message: message ?? undefined,
          };
          void bridge.notification({ method: "notifications/progress", params });
        },
      });
    };
    bridge.onreadresource = (params) => link.request("resources/read", params);
    bridge.onlistresources = (params) => link.request("resources/list", params);
    bridge.onlistresourcetemplates = (params) => link.request("resources/templates/list", params);
  }

  private serveInterface() {
    const { bridge, options } = this;
    const accept =
      <Params>(handle: (params: Params) => void) =>
      async (params: Params) => {
        handle(params);
        return {};
      };
    bridge.onmessage = accept((params) => options.onMessage?.(params));
    bridge.onopenlink = accept(({ url }) => options.onOpenLink?.(url));
    bridge.ondownloadfile = accept((params) => options.onDownload?.(params));
    bridge.onupdatemodelcontext = accept((params) => options.onModelContext?.(params));
    bridge.onsetviewstate = accept(({ state }) => {
      this.context = { ...this.context, viewState: state };
    });
    bridge.onrequestteardown = () => options.onTeardownRequest?.();
    bridge.onsizechange = ({ height }) => {
      this.height = height ?? this.height;
      this.resize();
    };
    bridge.onrequestdisplaymode = async ({ mode }) => {
      const declared = getViewDisplayModes(this.meta, bridge.getAppCapabilities());
      if (this.context.availableDisplayModes?.includes(mode) && (declared?.includes(mode) ?? true)) {
        this.setContext({ displayMode: mode });
        options.onDisplayMode?.(mode);
      }
      return { mode: this.context.displayMode ?? "inline" };
    };
  }

  private resize() {
    const { displayMode, theme, containerDimensions } = this.context;
    const { height, maxHeight = Number.POSITIVE_INFINITY } = (containerDimensions ?? {}) as Record<
      string,
      number
    >;
    Object.assign(this.frame.style, {
      display: "block",
      border: "0",
      width: "100%",
      height: displayMode === "fullscreen" ? "100%" : `${height ?? Math.min(this.height, maxHeight)}px`,
      colorScheme: theme,
    });
  }
}

async function readView(link: Link, tool: Tool) {
  const uri = getToolUiResourceUri(tool);
  if (!uri) throw new Error(`${tool.name} has no widget.`);
  const [content] = (await link.request<ReadResourceResult>("resources/read", { uri })).contents;
  if (content?.mimeType !== RESOURCE_MIME_TYPE) {
    throw new Error(
      `${uri} has the MIME type ${content?.mimeType}. Hosts render only ${RESOURCE_MIME_TYPE}.`,
    );
  }
  const html =
    "text" in content
      ? content.text
      : new TextDecoder().decode(Uint8Array.from(atob(content.blob), (byte) => byte.charCodeAt(0)));
  return {
    html,
    meta: (content._meta?.ui ?? (await listedMeta(link, uri))) as McpUiResourceMeta | undefined,
  };
}

/** A server may declare the CSP on the resource's listing instead of its content. Listing is optional. */
async function listedMeta(link: Link, uri: string) {
  const listing = await link.request<ListResourcesResult>("resources/list").catch(() => undefined);
  return listing?.resources.find((resource) => resource.uri === uri)?._meta?.ui;
}
