import type { CallToolResult } from "@modelcontextprotocol/client";
import { request } from "./bridge";
import { wrote } from "./changes";
import { notReadOnly, ToolError } from "./errors";
import type { SendOptions } from "./surface";
import type { Json, Progress } from "./types";

const progressListeners = new Map<unknown, (progress: Progress) => void>();
let lastToken = 0;

/** Hosts may strip `_meta`, so the text carries the code too. */
export function errorOf(result: CallToolResult): ToolError | undefined {
  if (!result.isError) return undefined;
  const given = result._meta?.["bothways/error"] as { code: string; message: string } | undefined;
  if (given) return new ToolError(given.code, given.message);
  const text = result.content?.find((block) => block.type === "text")?.text ?? "The tool failed.";
  const [, code = "internal", message = text] = text.match(/^([a-z_]+): (.*)$/s) ?? [];
  return new ToolError(code, message);
}

export function reportProgress(
  params: Omit<Progress, "done"> & { progressToken: unknown; progress: number },
) {
  const { progressToken, progress, total, message } = params;
  progressListeners.get(progressToken)?.({ done: progress, total, message });
}

export async function callThroughHost(
  name: string,
  args: unknown,
  options: SendOptions,
  isWrite: boolean,
): Promise<Json> {
  const { signal, onProgress, query } = options;
  if (query && isWrite) throw notReadOnly(name);
  const progressToken = onProgress && ++lastToken;
  if (onProgress) progressListeners.set(progressToken, onProgress);
  const params = { name, arguments: args, _meta: { "bothways/surface": "widget", progressToken } };
  const result = await request<CallToolResult>("tools/call", params, signal).finally(() =>
    progressListeners.delete(progressToken),
  );
  const error = errorOf(result);
  if (error) throw error;
  if (isWrite) wrote(result._meta?.["bothways/revision"] as number | undefined);
  return (result.structuredContent ?? {}) as Json;
}
