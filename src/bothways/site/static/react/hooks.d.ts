import { type ToolError } from "./errors.js";
import type { Arguments, CallOptions, HostContext, Json, Output, Progress, QueryName, QueryState, Session, SiteTool, ToolName } from "./types.js";
export interface Query<Data> extends QueryState<Data> {
    /** Resolves once an answer newer than this call has arrived. */
    refetch(): Promise<void>;
}
/** A read-only tool's data, kept fresh. The last data stays while the next loads, also for new arguments. */
export declare function useQuery<N extends QueryName>(name: N, ...[args, options]: Arguments<N, {
    enabled?: boolean;
}>): Query<Output<N>>;
interface ActionState {
    pending: boolean;
    error?: ToolError;
    progress?: Progress;
}
export interface Action<N extends ToolName> extends ActionState {
    /** Resolves to the tool's data, or to undefined if it failed, which `error` then explains. */
    run(...args: Arguments<N, CallOptions>): Promise<Output<N> | undefined>;
    /** Forget the error. */
    reset(): void;
}
/** A tool that runs when the person asks for it: once for each `run`. */
export declare function useAction<N extends ToolName>(name: N): Action<N>;
/** Offer agents a page-only tool while this component is mounted. `execute` always sees the latest render. */
export declare function useSiteTool<Args = Json>(tool: SiteTool<Args>): void;
/** Where the view is shown, and how. */
export declare const useHost: () => HostContext;
/** Who is signed in to the page. A widget has no user of its own: its host holds the token. */
export declare const useSession: () => Session;
/** Like useState for JSON values, but kept under `key` across reloads, by the host or else by the tab. */
export declare function useViewState<Value>(key: string, initial: Value): [Value, (next: Value | ((old: Value) => Value)) => void];
export {};
