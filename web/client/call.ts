import { surface } from "./surface";
import type { Arguments, CallOptions, Output, ToolName } from "./types";

/** Call a server tool once. Rejects with a ToolError, and never retries. */
export function call<N extends ToolName>(
  name: N,
  ...[args, options]: Arguments<N, CallOptions>
): Promise<Output<N>> {
  return surface.call(name, args ?? {}, options ?? {}) as Promise<Output<N>>;
}
