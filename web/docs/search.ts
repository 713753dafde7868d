// The search box: suggestions while typing, taken from the server's own results page.
import { fetchPage, follow } from "./router";

const SUGGESTIONS = 6;
const PAUSE_MS = 120;

export function startSearch(form: HTMLFormElement): void {
  const input = form.querySelector("input") as HTMLInputElement;
  const panel = form.querySelector(".suggestions") as HTMLElement;
  const status = form.querySelector("[role=status]") as HTMLElement;
  const resultsUrl = () => new URL(`${form.action}?${new URLSearchParams({ q: input.value })}`);
  let pending: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function cancel(): void {
    clearTimeout(timer);
    pending?.abort();
  }

  function close(): void {
    cancel();
    panel.hidden = true;
    status.textContent = "";
  }

  async function suggest(): Promise<void> {
    pending = new AbortController();
    const { signal } = pending;
    const loaded = await fetchPage(resultsUrl(), signal).catch(() => undefined);
    if (signal.aborted) return;
    const results = loaded?.page.querySelector("[data-results]") ?? unavailable();
    for (const extra of [...results.children].slice(SUGGESTIONS)) extra.remove();
    panel.replaceChildren(results);
    panel.hidden = false;
    const count = results.children.length;
    status.textContent = count ? `${count} suggestions. Press the down arrow.` : results.textContent;
  }

  input.addEventListener("input", () => {
    cancel();
    if (input.value.trim()) timer = setTimeout(suggest, PAUSE_MS);
    else close();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    close();
    follow(resultsUrl());
  });
  form.addEventListener("keydown", (event) => {
    if (event.isComposing || panel.hidden) return;
    const stops = [input, ...panel.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      stops.at((stops.indexOf(event.target as HTMLInputElement) + step) % stops.length)?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      close();
    } else return;
    event.preventDefault();
  });
  addEventListener("click", ({ target }) => target === input || close());
  addEventListener("focusin", ({ target }) => {
    // Safari does not focus a clicked link, so only a move to something outside closes the list.
    if (!form.contains(target as Node)) close();
  });
}

function unavailable(): HTMLElement {
  const message = document.createElement("p");
  message.className = "error";
  message.textContent = "Search is not answering. Try again in a moment.";
  return message;
}
