import type { Arguments, CallOptions, Output, ToolName } from "./types.js";
/** Call a server tool once. Rejects with a ToolError, and never retries. */
export declare function call<N extends ToolName>(name: N, ...[args, options]: Arguments<N, CallOptions>): Promise<Output<N>>;
