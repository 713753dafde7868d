import { expect, test, vi } from "vitest";
import { changed } from "../changes";
import { ToolError } from "../errors";
import { useAction, useHost, useViewState } from "../hooks";
import { settled } from "../screen";
import { context } from "../state";
import { holdCalls, renderHook } from "./harness";

async function renderAction() {
  const server = holdCalls();
  const view = renderHook(() => useAction("add"), undefined);
  await vi.waitUntil(view.now);
  return { server, view };
}

test("an action is pending until the last of its runs ends", async () => {
  const { server, view } = await renderAction();
  const [first, second] = [view.now().run({ n: 1 }), view.now().run({ n: 2 })];
  (await server.nth(2)).resolve({ n: 2 });
  expect(await second).toEqual({ n: 2 });
  await expect.poll(() => view.now().pending).toBe(true);
  (await server.nth(1)).resolve({ n: 1 });
  expect(await first).toEqual({ n: 1 });
  await expect.poll(() => view.now().pending).toBe(false);
});

test("a failed write resolves to undefined, shows its error, and is not retried", async () => {
  const { server, view } = await renderAction();
  const result = view.now().run();
  (await server.nth(1)).reject(new ToolError("unavailable", "Down."));
  expect(await result).toBeUndefined();
  await expect.poll(() => view.now().error?.code).toBe("unavailable");
  changed();
  await settled();
  expect(server.calls).toHaveLength(1);
  view.now().reset();
  await expect.poll(() => view.now().error).toBeUndefined();
});

test("an action shows progress, and cancelling it is no error", async () => {
  const { server, view } = await renderAction();
  const stopper = new AbortController();
  const result = view.now().run({}, { signal: stopper.signal });
  const call = await server.nth(1);
  call.options.onProgress?.({ done: 1, total: 3 });
  await expect.poll(() => view.now().progress).toEqual({ done: 1, total: 3 });
  stopper.abort();
  call.reject(stopper.signal.reason);
  await result;
  await expect.poll(view.now).toMatchObject({ pending: false, error: undefined, progress: undefined });
});

test("view state is shared by key and saved as a whole", async () => {
  const server = holdCalls();
  const first = renderHook(() => useViewState("count", 0), undefined);
  const second = renderHook(
    () => [useViewState("count", 0)[0], useViewState("constructor", "own")[0]],
    undefined,
  );
  const [, set] = await vi.waitUntil(first.now);
  set((count) => count + 1);
  set((count) => count + 1);
  await expect.poll(second.now).toEqual([2, "own"]);
  expect(server.saveViewState).toHaveBeenLastCalledWith({ count: 2 });
});

test("a view follows the host's context", async () => {
  const view = renderHook(() => useHost().theme, undefined);
  await expect.poll(view.now).toBe("light");
  context.set({ theme: "dark" });
  await expect.poll(view.now).toBe("dark");
});
