// What ChatGPT puts in a view's window: a store for its state, and a place to register site tools.
import type { ModelContext, RegisteredTool } from "../../client/site-tools";

const tools = new Map<string, RegisteredTool>();
const toHost = (message: object) => parent.postMessage(JSON.parse(JSON.stringify(message)), "*");

export function addOpenAi(frame: Window, widgetState: unknown): void {
  const announce = () => toHost({ siteTools: [...tools.values()] });
  const openai = {
    widgetState,
    setWidgetState(state: unknown) {
      openai.widgetState = state;
      toHost({ widgetState: state });
    },
  };
  const modelContext: ModelContext = {
    async registerTool(tool, options) {
      if (tools.has(tool.name)) throw new Error("Another tool has that name.");
      tools.set(tool.name, tool);
      options?.signal?.addEventListener("abort", () => tools.delete(tool.name) && announce());
      announce();
    },
  };
  Object.assign(frame, { openai });
  Object.defineProperty(frame.document, "modelContext", { value: modelContext });
}

export async function runSiteTool(name: string, input: unknown, reply: MessagePort): Promise<void> {
  const missing = { error: { code: "not_found", message: `The widget has no tool named ${name}.` } };
  try {
    const tool = tools.get(name);
    const result = tool ? await tool.execute(input, { signal: new AbortController().signal }) : missing;
    reply.postMessage(JSON.parse(JSON.stringify(result ?? {})));
  } catch (error) {
    reply.postMessage({ error: { code: "internal", message: String(error) } });
  }
}
