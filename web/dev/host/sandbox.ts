// The proxy between a host and a view. It runs on a second origin, under the CSP that the widget
// declared; the view's document inherits that policy. Only the host may frame it (frame-ancestors).
import { addOpenAi, runSiteTool } from "./sandbox-openai";

let openai: { widgetState: unknown } | undefined;
const view = document.createElement("iframe");
view.name = "view";
view.title = "View";

const toHost = (message: unknown) => parent.postMessage(message, "*");
const report = (problem: string) => toHost({ problem });

function load(html: string) {
  view.allow = new URLSearchParams(location.search).get("allow") ?? "";
  document.body.append(view);
  const { contentDocument: page, contentWindow: frame } = view;
  if (!page || !frame) return;
  // Opening a document removes its listeners, so they go between open() and write().
  page.open();
  page.addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    const note = blockedURI === "eval" ? " Some libraries only test for it, and work without it." : "";
    report(`The widget's CSP blocked ${blockedURI} (${effectiveDirective}).${note}`);
  });
  frame.addEventListener("error", (event) => report(event.message));
  frame.addEventListener("unhandledrejection", (event) => report(`Unhandled rejection: ${event.reason}`));
  if (openai) addOpenAi(frame, openai.widgetState);
  page.write(html);
  page.close();
  const { documentElement: root } = page;
  new ResizeObserver(() => toHost({ documentHeight: root.offsetHeight })).observe(root);
}

addEventListener("message", ({ source, data, ports: [reply] }) => {
  if (source === view.contentWindow) toHost(data);
  else if (source !== parent) return;
  else if (data?.openai) openai = data.openai;
  else if (data?.callSiteTool && reply) runSiteTool(data.callSiteTool.name, data.callSiteTool.input, reply);
  else if (data?.method === "ui/notifications/sandbox-resource-ready") load(data.params.html);
  else view.contentWindow?.postMessage(data, location.origin);
});

toHost({ jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params: {} });
