type Listener = () => unknown;
/**
 * Run `listener` whenever this user's data has changed, on any surface.
 * If it returns a promise, a site tool waits for that before it resolves.
 */
export declare const onChange: (listener: Listener) => (() => void);
export declare const onStale: (refetch: Listener) => (() => void);
export declare const hasFollowers: () => boolean;
export declare function changed(): void;
/** Take in the revision that the server reports. Returns whether it is news. */
export declare function sawRevision(revision: number): boolean;
/** Take in a write of our own. The stream's report of the same revision is then no news. */
export declare function wrote(revision: number | undefined): void;
/** Take in a revision that was read before any query ran. */
export declare function startAt(revision: number | undefined): void;
export {};
