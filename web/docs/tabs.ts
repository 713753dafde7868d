// Content tabs. The server sends them one under another, each with its title, which reads well without scripts.

/** The titles that the person has picked, latest first. Other groups that have one open on it. */
const picked: string[] = [];
const openers = new WeakMap<Element, () => void>();
let count = 0;

function titleOf(panel: Element): HTMLElement | null {
  return panel.querySelector(":scope > .markdown-tab-title");
}

function groupFrom(first: HTMLElement): HTMLElement[] {
  const panels = [first];
  let next = first.nextElementSibling;
  while (next instanceof HTMLElement && next.matches(".markdown-tab:not(.markdown-tab-first)")) {
    panels.push(next);
    next = next.nextElementSibling;
  }
  return panels;
}

function enhance(panels: HTMLElement[]): void {
  const list = document.createElement("div");
  list.role = "tablist";
  const buttons = panels.map((panel, index) => {
    const button = document.createElement("button");
    button.type = "button";
    button.role = "tab";
    button.id = `docs:tab-${++count}`;
    button.textContent = titleOf(panel)?.textContent || `Tab ${index + 1}`;
    button.addEventListener("click", () => pick(index));
    panel.role = "tabpanel";
    panel.setAttribute("aria-labelledby", button.id);
    openers.set(panel, () => select(index));
    return button;
  });
  const titles = buttons.map((button) => button.textContent);

  function select(chosen: number): void {
    for (const [index, button] of buttons.entries()) {
      button.ariaSelected = String(index === chosen);
      button.tabIndex = index === chosen ? 0 : -1;
      panels[index]?.toggleAttribute("hidden", index !== chosen);
    }
  }

  function pick(index: number): void {
    select(index);
    picked.unshift(titles[index] ?? "");
    buttons[index]?.focus();
  }

  list.addEventListener("keydown", (event) => {
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick((to + buttons.length) % buttons.length);
  });
  list.append(...buttons);
  panels[0]?.before(list);
  const remembered = picked.find((title) => titles.includes(title));
  const preset = panels.findIndex((panel) => panel.matches(".markdown-tab-selected"));
  select(remembered ? titles.indexOf(remembered) : Math.max(preset, 0));
}

export function enhanceTabs(): void {
  for (const panel of document.querySelectorAll<HTMLElement>("article .markdown-tab")) {
    if (!panel.role) enhance(groupFrom(panel));
  }
}

/** Open the tabs and collapsibles that hide an element. */
export function reveal(element: Element): void {
  for (let each: Element | null = element; each; each = each.parentElement) {
    if (each instanceof HTMLDetailsElement) each.open = true;
    openers.get(each)?.();
  }
}
