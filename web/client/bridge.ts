// JSON-RPC with the frame's parent, which is how MCP Apps talk to their host.
import { ToolError } from "./errors";
import type { Json } from "./types";

/** Longer than any host lets a tool run, so this only ends calls that the host has lost. */
const LONGEST_REQUEST = 330_000;

interface Message {
  jsonrpc: string;
  id?: number | string;
  method?: string;
  params?: Json;
  result?: unknown;
  error?: { code: number; message: string };
}

export type Handlers = Record<string, (params: never) => unknown>;

const waiting = new Map<unknown, (reply: Message) => void>();
let lastId = 0;

/** A sandboxed view cannot know its host's origin. The copy drops `undefined`, as any other transport would. */
const post = (message: Json) =>
  parent.postMessage(JSON.parse(JSON.stringify({ jsonrpc: "2.0", ...message })), "*");

export const notify = (method: string, params: Json = {}): void => post({ method, params });

export function request<Result>(method: string, params: Json, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const id = ++lastId;
    post({ id, method, params });
    const finish = () => {
      waiting.delete(id);
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    const giveUp = (reason: unknown) => {
      finish();
      notify("notifications/cancelled", { requestId: id });
      reject(reason);
    };
    const abort = () => giveUp(signal?.reason);
    const timer = setTimeout(
      () => giveUp(new ToolError("timeout", "The chat did not answer. Check whether the call took effect.")),
      LONGEST_REQUEST,
    );
    signal?.addEventListener("abort", abort);
    waiting.set(id, ({ result, error }) => {
      finish();
      if (error) reject(new ToolError("unavailable", `The chat could not pass this on: ${error.message}`));
      else resolve(result as Result);
    });
  });
}

export function listen(handlers: Handlers): void {
  addEventListener("message", async ({ source, data }: MessageEvent<Message | null>) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (method === undefined) return waiting.get(id)?.(data);
    const known = Object.hasOwn(handlers, method);
    if (known) await handlers[method]?.((params ?? {}) as never);
    if (id === undefined) return;
    post(known ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
  });
}
