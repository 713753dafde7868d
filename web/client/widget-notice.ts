// Says that a widget has stopped keeping itself fresh, so that no view has to.
import { context } from "./state";

const STYLE = `position:sticky;top:0;z-index:9;padding:.4rem .75rem;font:.85rem/1.4 system-ui;
  background:var(--sunken,Canvas);color:var(--text,CanvasText)`;

let notice: HTMLElement | undefined;

/** `lastResult` is text to show in place of data. Without `refresh`, the chat host passes no call on. */
export function showNotice(lastResult: string, refresh?: () => void): void {
  const { paused } = context.get();
  if (!notice && paused && document.body) {
    notice = Object.assign(document.createElement("div"), { id: "bothways-paused", style: STYLE });
    const button = Object.assign(document.createElement("button"), {
      textContent: "Refresh",
      style: "padding:0 .5rem",
      onclick: refresh,
    });
    const text = Object.assign(document.createElement("div"), {
      style: "white-space:pre-wrap;max-height:9em;overflow:auto",
    });
    notice.role = "status";
    notice.append("This view is not kept up to date. ", refresh ? button : "Ask in the chat for news.", text);
    document.body.prepend(notice);
  }
  if (!notice) return;
  notice.hidden = !paused;
  Object.assign(notice.lastChild as HTMLElement, { textContent: lastResult, tabIndex: lastResult ? 0 : -1 });
}
