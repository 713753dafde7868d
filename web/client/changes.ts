import { track } from "./screen";
import { surface } from "./surface";

type Listener = () => unknown;

const listeners = new Set<Listener>();
const queries = new Set<Listener>();
let known: number | undefined;

function run(group: Set<Listener>): void {
  for (const listener of [...group]) track((async () => listener())().catch(console.error));
}

function join(group: Set<Listener>, listener: Listener): () => void {
  const entry = () => listener();
  group.add(entry);
  surface.follow();
  return () => void group.delete(entry);
}

/**
 * Run `listener` whenever this user's data has changed, on any surface.
 * If it returns a promise, a site tool waits for that before it resolves.
 */
export const onChange = (listener: Listener): (() => void) => join(listeners, listener);

export const onStale = (refetch: Listener): (() => void) => join(queries, refetch);

export const hasFollowers = (): boolean => listeners.size + queries.size > 0;

export function changed(): void {
  run(queries);
  run(listeners);
}

/** Take in the revision that the server reports. Returns whether it is news. */
export function sawRevision(revision: number): boolean {
  if (revision === known) return false;
  const first = known === undefined;
  known = revision;
  // A write may have come between a query and the first revision, so queries run again.
  // Listeners do not: one that reloads the page would do so for ever.
  if (first) run(queries);
  else changed();
  return true;
}

/** Take in a write of our own. The stream's report of the same revision is then no news. */
export function wrote(revision: number | undefined): void {
  if (revision !== undefined && revision === known) return;
  known = revision ?? known;
  changed();
}

/** Take in a revision that was read before any query ran. */
export function startAt(revision: number | undefined): void {
  known = revision;
}
