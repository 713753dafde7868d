// The page behind bothways.testing's open_widget: one widget, driven from Python through `window.host`.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type Json, Link } from "./host/link";
import { defaultContext, type HostMode } from "./host/mode";
import { ask } from "./host/question";
import { type SiteTool, Widget, type WidgetOptions } from "./host/widget";

const link = new Link("", { onQuestion: ask });
const messages: Json[] = [];
const problems: string[] = [];
let siteTools: SiteTool[] = [];
let options: WidgetOptions;
let widget: Widget;

async function mount(context: McpUiHostContext, keepDisplayMode: boolean) {
  siteTools = [];
  document.documentElement.dataset.theme = context.theme;
  widget = new Widget({ ...options, context, keepDisplayMode });
  await widget.open().catch((error) => {
    throw new Error([error.message, ...problems].join(" "));
  });
}

const host = {
  messages,
  problems,
  async open(name: string, sandboxOrigin: string, context: McpUiHostContext, mode: HostMode) {
    const tools = await link.listTools();
    const tool = tools.find((each) => each.name === name);
    if (!tool)
      throw new Error(`There is no tool ${name}. The tools are: ${tools.map((t) => t.name).join(", ")}.`);
    options = {
      container: document.querySelector("main") as HTMLElement,
      link,
      sandboxOrigin,
      tool,
      tools,
      mode,
      onSiteTools(registered) {
        siteTools = registered;
      },
      context: { ...defaultContext(mode), ...context },
      onTraffic: ({ from, message }) => void (from === "widget" && messages.push(message)),
      onProblem: (problem) => void problems.push(problem),
    };
    await mount(options.context, "displayMode" in context);
  },
  callTool: (name: string, input: Json) => link.request("tools/call", { name, arguments: input }),
  sendInput: (input: Json) => widget.sendInput(input),
  sendResult: (result: CallToolResult) => widget.sendResult(result),
  setContext(changes: McpUiHostContext) {
    widget.setContext(changes);
    document.documentElement.dataset.theme = widget.context.theme;
  },
  siteTools: () => siteTools,
  callSiteTool: (name: string, input: Json) => widget.callSiteTool(name, input),
  teardown: () => widget.close(),
  async reload() {
    await widget.close();
    await mount(widget.context, true);
  },
};

Object.assign(window, { host });
