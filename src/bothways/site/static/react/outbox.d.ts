import { type ToolError } from "./errors.js";
import type { Input, Output, ToolName } from "./types.js";
export interface OutboxEntry<N extends ToolName> {
    key: string;
    args: Input<N>;
    /** Undefined while it is being sent. */
    error?: ToolError;
}
export interface Outbox<N extends ToolName> {
    /** The writes that are not known to be saved, oldest first. */
    entries: OutboxEntry<N>[];
    send(args: Input<N>): void;
    retry(key: string): void;
    discard(key: string): void;
}
/**
 * Writes that must not be lost, such as what a person has typed. Each stays in `entries`, also across a reload,
 * until it is saved and the queries show it. Use one outbox for a tool, in a component that stays mounted.
 */
export declare function useOutbox<N extends ToolName>(name: N, onSaved?: (data: Output<N>) => void): Outbox<N>;
