import type { CallToolResult } from "@modelcontextprotocol/client";
import type {
  McpUiHostCapabilities,
  McpUiHostContext,
  McpUiInitializeRequest,
  McpUiInitializeResult,
  McpUiRequestDisplayModeResult,
} from "@modelcontextprotocol/ext-apps";
import { type Handlers, listen, notify, request } from "./bridge";
import { wrote } from "./changes";
import { ToolError } from "./errors";
import { context, viewState } from "./state";
import { type Surface, tearDown } from "./surface";
import type { Json } from "./types";
import { callThroughHost, errorOf, reportProgress } from "./widget-call";
import { pollRevision } from "./widget-poll";

const INITIALIZE: McpUiInitializeRequest["params"] = {
  appInfo: { name: "bothways", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen", "pip"] },
  protocolVersion: "2026-01-26",
};
const FROM_HOST = [
  "theme",
  "locale",
  "timeZone",
  "displayMode",
  "availableDisplayModes",
  "containerDimensions",
  "safeAreaInsets",
];

function takeContext(given: McpUiHostContext): void {
  for (const [name, value] of Object.entries(given.styles?.variables ?? {})) {
    if (value && name.startsWith("--")) document.documentElement.style.setProperty(name, value);
  }
  context.set(Object.fromEntries(FROM_HOST.filter((key) => given[key]).map((key) => [key, given[key]])));
}

function takeInput(params: { arguments?: Json }): void {
  context.set({ toolInput: params.arguments ?? {}, toolResult: undefined, toolError: undefined });
}

function takeResult(result: CallToolResult): void {
  const toolName = (result._meta?.["bothways/tool"] as string | undefined) ?? context.get().toolName;
  const toolError = errorOf(result);
  context.set({
    toolName,
    toolError,
    toolResult: toolError ? undefined : (result.structuredContent as Json),
  });
  // Its revision may be an old one that the host replays, so it is only a reason to look again.
  if (!toolError && !result._meta?.["bothways/readOnly"]) wrote(undefined);
}

function reportSize(): void {
  const root = document.documentElement;
  let reported: number | undefined;
  const measure = () => {
    // A root that is as tall as its frame would never let the frame shrink.
    const before = root.style.height;
    root.style.height = "max-content";
    const height = Math.ceil(root.getBoundingClientRect().height);
    root.style.height = before;
    if (height !== reported) notify("ui/notifications/size-changed", { height });
    reported = height;
  };
  const observe = () => {
    const observer = new ResizeObserver(measure);
    observer.observe(root);
    observer.observe(document.body);
    measure(); // a frame that is off screen gets no observations
  };
  if (document.body) observe();
  else addEventListener("DOMContentLoaded", observe);
}

async function shakeHands(): Promise<McpUiHostCapabilities> {
  const { hostContext = {}, hostCapabilities = {} } = await request<McpUiInitializeResult>(
    "ui/initialize",
    INITIALIZE,
  );
  viewState.set({ ...hostContext.viewState, ...viewState.get() });
  takeContext(hostContext);
  context.set({ ready: true, toolName: hostContext.toolInfo?.tool.name });
  notify("ui/notifications/initialized");
  reportSize();
  return hostCapabilities;
}

/** The view inside a chat's iframe, where everything goes through the MCP Apps bridge. */
export function widgetSurface(): Surface {
  const closing = new AbortController();
  const handlers: Handlers = {
    ping() {},
    "notifications/progress": reportProgress,
    "ui/notifications/host-context-changed": takeContext,
    "ui/notifications/tool-input-partial": takeInput,
    "ui/notifications/tool-input": takeInput,
    "ui/notifications/tool-result": takeResult,
    "ui/notifications/tool-cancelled": () =>
      context.set({ toolError: new ToolError("unavailable", "The call was cancelled.") }),
    "ui/resource-teardown"() {
      closing.abort();
      return tearDown();
    },
  };
  context.set({ surface: "widget", displayMode: "inline", availableDisplayModes: ["inline"] });
  listen(handlers);
  const ready = shakeHands();
  let following = false;
  // The server names the writes in the widget's HTML, because hosts may strip a result's `_meta`.
  const writes =
    document.querySelector<HTMLMetaElement>("meta[name=bothways-writes]")?.content.split(" ") ?? [];

  const call: Surface["call"] = (name, args, options) =>
    ready.then(() => callThroughHost(name, args, options, writes.includes(name)));
  const ask = (method: string, params: Json) =>
    ready
      .then(() => request<{ isError?: boolean }>(method, params))
      .then((result) => !result?.isError)
      .catch(() => false);

  return {
    ready,
    call,
    isRetrySafe: async () => false,
    follow() {
      if (following) return;
      following = true;
      const fetchRevision = () => call("bothways_revision", {}, {}) as Promise<{ revision: number }>;
      pollRevision(async () => (await fetchRevision()).revision, closing.signal);
    },
    async saveViewState() {
      const { viewState: offer } = await ready;
      if (offer && !offer.readOnly && !(await ask("ui/set-view-state", { state: viewState.get() }))) {
        console.warn(`The host did not keep the view state. It takes up to ${offer.maxBytes} bytes.`);
      }
    },
    openLink: (url) => ask("ui/open-link", { url }),
    download(name, mimeType, text) {
      const resource = { uri: `file:///${encodeURIComponent(name)}`, mimeType, text };
      return ask("ui/download-file", { contents: [{ type: "resource", resource }] });
    },
    sendMessage: (text) => ask("ui/message", { role: "user", content: [{ type: "text", text }] }),
    setModelContext: (text, data) =>
      ask("ui/update-model-context", { content: [{ type: "text", text }], structuredContent: data }),
    async requestDisplayMode(mode) {
      await ready;
      if (!context.get().availableDisplayModes.includes(mode)) return;
      const granted = await request<McpUiRequestDisplayModeResult>("ui/request-display-mode", { mode }).catch(
        () => undefined,
      );
      if (granted) context.set({ displayMode: granted.mode });
    },
  };
}
