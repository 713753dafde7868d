// What a call changed in the text that a person sees.

const MAX_LINES = 20;
const MAX_LINE = 200;
const QUIET_MS = 60;
const SETTLE_MS = 600;

// biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts, and textContent holds scripts too
const lines = () => new Set((document.body?.innerText ?? "").split("\n").map((line) => line.trim()));
const only = (these: Set<string>, others: Set<string>) =>
  [...these]
    .filter((line) => line && !others.has(line))
    .slice(0, MAX_LINES)
    .map((line) => line.slice(0, MAX_LINE));

// A message, unlike a timer, is not slowed in a background tab.
const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });

/** Notes the page's text. The returned function waits for rendering to end, then compares. */
export function watch() {
  const before = lines();
  const title = document.title;
  let mutated = false;
  const observer = new MutationObserver(() => {
    mutated = true;
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  return async (expectRendering: boolean) => {
    await nextTask();
    mutated ||= expectRendering;
    for (let waited = 0; mutated && waited < SETTLE_MS; waited += QUIET_MS) {
      mutated = false;
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    }
    observer.disconnect();
    const after = lines();
    return {
      title: document.title === title ? null : document.title.slice(0, MAX_LINE),
      text_added: only(after, before),
      text_removed: only(before, after),
    };
  };
}
