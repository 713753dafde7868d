import { type KeyboardEvent, useEffect } from "react";

/** Whether this press is `key` itself, and not an input method choosing or cancelling a candidate. */
export function pressed(event: KeyboardEvent, key: "Enter" | "Escape"): boolean {
  // Safari ends the composition before it sends the key, leaving only the code 229 to tell by.
  return event.key === key && !("isComposing" in event && event.isComposing) && event.keyCode !== 229;
}

/** Outside a text field, a key moves focus to the element that names it in `aria-keyshortcuts`. */
export function useShortcuts(): void {
  useEffect(() => {
    const jump = (event: globalThis.KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).matches("input:not([type=checkbox]), textarea, select")) return;
      const target = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
      if (!target) return;
      event.preventDefault();
      target.focus();
    };
    document.addEventListener("keydown", jump);
    return () => document.removeEventListener("keydown", jump);
  }, []);
}
