// A widget cannot subscribe to the server, so it asks for the revision: often while in use, seldom otherwise.
import { hasFollowers, sawRevision } from "./changes";
import { context } from "./state";

const SOONEST = 1000;
const WHEN_IDLE = 15_000;
const WHEN_HIDDEN = 60_000;
/** An answer this slow may have waited for the person to allow the call. A very slow one counts twice. */
const SLOW = 1500;
const VERY_SLOW = 5000;
const MOST_SLOW_POLLS = 4;

function pollDelay(idleFor: number, hidden: boolean): number {
  return hidden ? WHEN_HIDDEN : Math.min(Math.max(idleFor / 4, SOONEST), WHEN_IDLE);
}

export function pollRevision(fetchRevision: () => Promise<number>, signal: AbortSignal): void {
  let lastActive = performance.now();
  let lastPoll = -Infinity;
  let onScreen = true;
  let busy = false;
  let took = 0;
  let slowPolls = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function schedule(): void {
    clearTimeout(timer);
    if (busy || signal.aborted || context.get().paused) return;
    const usual = pollDelay(performance.now() - lastActive, document.hidden || !onScreen);
    const delay = Math.max(usual, Math.min(took * 4, WHEN_IDLE));
    timer = setTimeout(poll, Math.max(0, lastPoll + delay - performance.now()));
  }

  async function poll(): Promise<void> {
    busy = true;
    const start = performance.now();
    // A failed poll changes nothing on screen, and the next one makes up for it.
    const revision = hasFollowers() ? await fetchRevision().catch(() => undefined) : undefined;
    lastPoll = performance.now();
    took = lastPoll - start;
    slowPolls = took > SLOW ? slowPolls + (took > VERY_SLOW ? 2 : 1) : 0;
    if (slowPolls >= MOST_SLOW_POLLS) {
      slowPolls = 0;
      context.set({ paused: true });
    }
    if (revision !== undefined && sawRevision(revision)) lastActive = lastPoll;
    busy = false;
    schedule();
  }

  function wake(): void {
    lastActive = performance.now();
    schedule();
  }

  for (const type of ["pointerover", "pointerdown", "keydown", "visibilitychange"]) {
    document.addEventListener(type, wake, { signal, capture: true });
  }
  new IntersectionObserver((entries) => {
    onScreen = entries.at(-1)?.isIntersecting ?? true;
    wake();
  }).observe(document.documentElement);
  signal.addEventListener("abort", schedule);
  context.subscribe(schedule);
  schedule();
}
