import type { Input, Output, QueryName, QueryState } from "./types.js";
/** Equal for equal arguments, whatever the order of their keys. */
export declare const keyOf: (value: unknown) => string;
/**
 * Run a read-only tool now and after every change, and pass each outcome to `callback`.
 * One request is under way at a time, so a late reply cannot overwrite a newer one.
 * The data is dropped as soon as its user signs out.
 */
export declare function watch<N extends QueryName>(name: N, args: Input<N>, callback: (state: QueryState<Output<N>>) => void): {
    refetch(): Promise<void>;
    stop(): void;
};
