// `bothways dev` frames the page and plays the agent by postMessage, so it needs no WebMCP.
// Only that server sets `framed`, and its CSP lets no other parent frame the page.
import type { ModelContext, RegisteredTool } from "./site-tools";
import { context } from "./state";

export function devModelContext(): ModelContext {
  const tools = new Map<string, RegisteredTool>();
  const announce = () => {
    const descriptors = JSON.parse(JSON.stringify([...tools.values()]));
    parent.postMessage({ type: "bothways:site-tools", tools: descriptors }, "*");
  };
  addEventListener("message", async ({ source, data }) => {
    if (source !== parent) return;
    if (data?.type === "bothways:theme") context.set({ theme: data.theme });
    if (data?.type !== "bothways:call-site-tool") return;
    const missing = { error: { code: "not_found", message: `The page has no tool named ${data.name}.` } };
    const result = JSON.parse(JSON.stringify((await tools.get(data.name)?.execute(data.input)) ?? missing));
    parent.postMessage({ type: "bothways:site-tool-result", id: data.id, result }, "*");
  });
  announce();
  return {
    registerTool(tool, { signal }) {
      if (tools.has(tool.name)) throw new Error("Another tool has that name.");
      tools.set(tool.name, tool);
      signal.addEventListener("abort", () => tools.delete(tool.name) && announce());
      announce();
    },
  };
}
