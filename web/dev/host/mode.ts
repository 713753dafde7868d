// What a host mode changes in the protocol. The modes themselves are in testing/host/modes.py.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";

export interface HostMode {
  results: "whole" | "without_meta" | "content_only";
  calls: "pass" | "ask" | "refuse" | "unsupported";
  height: "capped" | "followed" | "document";
  openai: boolean;
}

/** The tallest inline widget that Claude documents. */
const INLINE_HEIGHT = 500;

export const inlineLimit = ({ height }: HostMode) =>
  height === "followed" ? {} : { maxHeight: INLINE_HEIGHT };

export function capabilitiesOf({ calls, openai }: HostMode): McpUiHostCapabilities {
  return {
    openLinks: {},
    downloadFile: {},
    logging: {},
    message: { text: {} },
    updateModelContext: { text: {}, structuredContent: {} },
    ...(calls !== "unsupported" && { serverTools: {}, serverResources: {} }),
    ...(!openai && { viewState: { maxBytes: 65_536 } }),
  };
}

export const browserTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function defaultContext(mode: HostMode): McpUiHostContext {
  return {
    theme: browserTheme(),
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    displayMode: "inline",
    availableDisplayModes: mode.openai ? ["inline", "fullscreen"] : ["inline", "fullscreen", "pip"],
    containerDimensions: inlineLimit(mode),
    platform: "web",
    viewState: null,
  };
}

/** What the view is sent of the result that opened it. */
export function pushed({ results }: HostMode, result: CallToolResult): CallToolResult {
  const { content, isError, structuredContent } = result;
  if (results === "whole") return result;
  return results === "without_meta" ? { content, isError, structuredContent } : { content, isError };
}
