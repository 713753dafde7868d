import { onStale } from "./changes";
import { toToolError } from "./errors";
import { track } from "./screen";
import { context } from "./state";
import { surface } from "./surface";
import type { Input, Output, QueryName, QueryState } from "./types";

const PASSING_FAILURES = ["unavailable", "timeout", "rate_limited"];

/** Equal for equal arguments, whatever the order of their keys. */
export const keyOf = (value: unknown): string =>
  JSON.stringify(value, (_, each) =>
    each?.constructor === Object
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)))
      : each,
  );

/**
 * Run a read-only tool now and after every change, and pass each outcome to `callback`.
 * One request is under way at a time, so a late reply cannot overwrite a newer one.
 */
export function watch<N extends QueryName>(
  name: N,
  args: Input<N>,
  callback: (state: QueryState<Output<N>>) => void,
): { refetch(): Promise<void>; stop(): void } {
  const stopper = new AbortController();
  const { signal } = stopper;
  let data: Output<N> | undefined;
  let running: Promise<void> | undefined;
  let queued: Promise<void> | undefined;
  let failures = 0;
  let retry: ReturnType<typeof setTimeout> | undefined;

  async function fetchOnce(): Promise<void> {
    let error: QueryState<unknown>["error"];
    clearTimeout(retry);
    try {
      data = (await surface.call(name, args ?? {}, { signal, query: true })) as Output<N>;
      failures = 0;
    } catch (thrown) {
      if (signal.aborted) return;
      error = toToolError(thrown);
      if (PASSING_FAILURES.includes(error.code)) {
        retry = setTimeout(refetch, Math.min(1000 * 2 ** failures++, 30_000));
      }
    }
    if (!signal.aborted) callback({ data, error, loading: false });
  }

  function refetch(): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    if (running) {
      // The request under way may have read before the change, so one more follows it.
      queued ??= running.then(() => {
        queued = undefined;
        return refetch();
      });
      return queued;
    }
    running = fetchOnce()
      .catch(console.error)
      .then(() => {
        running = undefined;
      });
    track(running);
    return running;
  }

  /** The result that opened a widget may be old, so it shows only until we have one of our own. */
  function showPushedResult(): void {
    const { toolName, toolInput, toolResult } = context.get();
    if (data || !toolResult || toolName !== name || keyOf(toolInput ?? {}) !== keyOf(args ?? {})) return;
    data = toolResult as Output<N>;
    callback({ data, error: undefined, loading: false });
  }

  const subscriptions = [onStale(refetch), context.subscribe(showPushedResult)];
  showPushedResult();
  refetch();
  return {
    refetch,
    stop() {
      stopper.abort();
      clearTimeout(retry);
      for (const unsubscribe of subscriptions) unsubscribe();
    },
  };
}
