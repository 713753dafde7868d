import type { Arguments, CallOptions, Output, ToolName } from "./types.js";
/** Unlike randomUUID, this works on a page served over plain HTTP. */
export declare const newKey: () => string;
/** Whether the server would recognize a second copy of this write. Undefined while it cannot be asked. */
export declare const isRetrySafe: (name: string) => Promise<boolean | undefined>;
/**
 * Call a server tool. Rejects with a ToolError.
 * A write that gets no answer is sent again, but only where the server saves its key and so runs it once.
 */
export declare function call<N extends ToolName>(name: N, ...[args, options]: Arguments<N, CallOptions>): Promise<Output<N>>;
