const CONTROLS = "button, a[href], summary, input[type=checkbox]";

/**
 * Make a double click, or Enter held down, press a control once. Otherwise the second press undoes the first, or
 * lands on whatever has moved under the pointer. Text fields are left alone, and so are controls inside an element
 * with `data-repeatable`. Returns how to stop.
 */
export function ignoreDoubleClicks(): () => void {
  const stopper = new AbortController();
  const options = { capture: true, signal: stopper.signal };
  function ignore(event: Event, repeated: boolean): void {
    if (!repeated || !(event.target instanceof Element && event.target.closest(CONTROLS))) return;
    if (event.target.closest("[data-repeatable]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  // Without the first of these, the second press would still move the focus.
  addEventListener("mousedown", (event) => ignore(event, event.detail > 1), options);
  addEventListener("click", (event) => ignore(event, event.detail > 1), options);
  addEventListener("keydown", (event) => ignore(event, event.repeat && event.key === "Enter"), options);
  return () => stopper.abort();
}
