// The margin sets each card beside its text. On a narrow screen, CSS makes it a list at the bottom instead.
import type { EditorView } from "@codemirror/view";
import { type ReactNode, useLayoutEffect, useRef } from "react";

const GAP = 10;

/** Tops that do not overlap. The card at `pinned` gets its wish, even if those above it leave the page. */
function stack(wishes: number[], heights: number[], pinned: number): number[] {
  const tops: number[] = [];
  const room = (index: number) => (heights[index] ?? 0) + GAP;
  let free = 0;
  for (const [index, wish] of wishes.entries()) {
    const top = index === pinned ? wish : Math.max(wish, free);
    tops.push(top);
    free = top + room(index);
  }
  for (let index = pinned - 1; index >= 0; index--) {
    tops[index] = Math.min(tops[index] ?? 0, (tops[index + 1] ?? 0) - room(index));
  }
  return tops;
}

function arrange(margin: HTMLElement, view: EditorView): void {
  const cards = [...margin.querySelectorAll<HTMLElement>(".card")];
  const origin = margin.getBoundingClientRect().top;
  const wishes = cards.map((card) => {
    const position = Math.min(Number(card.dataset.from), view.state.doc.length);
    // Only lines near the screen are drawn; CodeMirror estimates where the others are.
    return (
      (view.coordsAtPos(position)?.top ?? view.documentTop + view.lineBlockAt(position).top) - origin - GAP
    );
  });
  const heights = cards.map((card) => card.offsetHeight);
  const tops = stack(
    wishes,
    heights,
    cards.findIndex((card) => card.matches(".active")),
  );
  for (const [index, card] of cards.entries()) card.style.setProperty("--top", `${tops[index]}px`);
  margin.style.setProperty("--height", `${(tops.at(-1) ?? 0) + (heights.at(-1) ?? 0)}px`);
}

/** In the list at the bottom, scroll to the active card. The page itself must stay where it is. */
function scrollToActive(margin: HTMLElement): void {
  const card = margin.querySelector<HTMLElement>(".active");
  if (!card) return;
  const [top, bottom] = [card.offsetTop - GAP, card.offsetTop + card.offsetHeight + GAP];
  margin.scrollTop = Math.min(top, Math.max(margin.scrollTop, bottom - margin.clientHeight));
}

interface Props {
  view: EditorView;
  shown: boolean;
  activeId: string | undefined;
  children: ReactNode;
}

export function Margin({ view, shown, activeId, children }: Props) {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const margin = ref.current as HTMLElement;
    arrange(margin, view);
    // Cards grow by themselves too, as when a reply is started. The next frame avoids an observer loop.
    let frame = 0;
    const observer = new ResizeObserver(() => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => arrange(margin, view));
    });
    for (const card of margin.children) observer.observe(card);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
    };
  });
  useLayoutEffect(() => {
    if (shown && activeId) scrollToActive(ref.current as HTMLElement);
  }, [shown, activeId]);
  return (
    <section ref={ref} id="threads" className={shown ? "margin shown" : "margin"} aria-label="Threads">
      {children}
    </section>
  );
}
