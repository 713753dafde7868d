// Knows when the screen has caught up, which a site tool waits for before it resolves.

/** A stuck query must not withhold the result of a call that has already been saved. */
const LONGEST_WAIT = 5000;

const unfinished = new Set<Promise<unknown>>();

/** Count the screen as behind until `work` ends. */
export function track(work: Promise<unknown>): void {
  const finish = () => unfinished.delete(tracked);
  const tracked: Promise<unknown> = work.then(finish, finish);
  unfinished.add(tracked);
}

/** A hidden tab gets no animation frames and about one timer a second, but its messages arrive at once. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

async function catchUp(deadline: number): Promise<void> {
  do {
    await Promise.all(unfinished);
    await nextTask();
  } while (unfinished.size && Date.now() < deadline);
}

/** Resolves once every refetch, change listener and render under way is done, and those they start. */
export function settled(): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LONGEST_WAIT);
    catchUp(Date.now() + LONGEST_WAIT).then(() => resolve(clearTimeout(timer)));
  });
}
