import { expect, onTestFinished, test, vi } from "vitest";
import { changed, onChange, sawRevision, startAt, wrote } from "../changes";
import { ToolError } from "../errors";
import { useQuery } from "../hooks";
import { settled } from "../screen";
import { context, session } from "../state";
import type { Json } from "../types";
import { watch } from "../watch";
import { pollRevision } from "../widget-poll";
import { holdCalls, renderHook } from "./harness";

const renderQuery = (args: Json = {}, strict = false) =>
  renderHook((given: Json) => useQuery("list", given), args, strict);

async function loaded(args: Json = {}) {
  const server = holdCalls();
  const view = renderQuery(args);
  (await server.nth(1)).resolve({ n: 1 });
  await settled();
  return { server, view };
}

test("a query is loading until its first answer", async () => {
  const { view } = await loaded();
  expect(view.seen[0]).toMatchObject({ data: undefined, loading: true });
  expect(view.now()).toMatchObject({ data: { n: 1 }, error: undefined, loading: false });
});

test("data stays on screen while a change is fetched", async () => {
  const { server, view } = await loaded();
  view.seen.splice(0);
  changed();
  (await server.nth(2)).resolve({ n: 2 });
  await settled();
  expect(view.seen.map(({ data, loading }) => [data, loading])).toEqual([[{ n: 2 }, false]]);
});

test("a late reply for old arguments does not overwrite a newer one", async () => {
  const { server, view } = await loaded({ q: "a" });
  view.rerender({ q: "slow" });
  const slow = await server.nth(2);
  expect(view.now()).toMatchObject({ data: { n: 1 }, loading: true });
  view.rerender({ q: "fast" });
  (await server.nth(3)).resolve({ q: "fast" });
  slow.resolve({ q: "slow" });
  await settled();
  expect(slow.options.signal?.aborted).toBe(true);
  expect(view.now().data).toEqual({ q: "fast" });
});

test("many changes during a request lead to one more request", async () => {
  const { server, view } = await loaded();
  for (let count = 0; count < 20; count++) changed();
  (await server.nth(2)).resolve({ n: 2 });
  (await server.nth(3)).resolve({ n: 3 });
  await settled();
  expect(server.calls).toHaveLength(3);
  expect(view.now().data).toEqual({ n: 3 });
});

test("equal arguments in a new object or another order fetch nothing", async () => {
  const { server, view } = await loaded({ a: 1, b: 2 });
  const renders = view.seen.length;
  view.rerender({ b: 2, a: 1, c: undefined });
  await expect.poll(() => view.seen.length).toBeGreaterThan(renders);
  await settled();
  expect(server.calls).toHaveLength(1);
});

test("an error reaches the view beside the last data, and clears on success", async () => {
  const { server, view } = await loaded();
  changed();
  (await server.nth(2)).reject(new ToolError("forbidden", "No."));
  await settled();
  expect(view.now()).toMatchObject({ data: { n: 1 }, error: { code: "forbidden" } });
  const fresh = view.now().refetch();
  (await server.nth(3)).resolve({ n: 3 });
  await fresh;
  await settled();
  expect(view.now()).toMatchObject({ data: { n: 3 }, error: undefined });
});

test("an error for new arguments does not show the old arguments' data", async () => {
  const { server, view } = await loaded({ id: "1" });
  view.rerender({ id: "2" });
  (await server.nth(2)).reject(new ToolError("not_found", "No."));
  await settled();
  expect(view.now()).toMatchObject({ data: undefined, error: { code: "not_found" }, loading: false });
});

test("a disabled query fetches nothing until it is enabled", async () => {
  const server = holdCalls();
  const view = renderHook((enabled: boolean) => useQuery("list", {}, { enabled }), false);
  await expect.poll(() => view.now()?.loading).toBe(false);
  expect(server.calls).toEqual([]);
  view.rerender(true);
  (await server.nth(1)).resolve({ n: 1 });
  await expect.poll(() => view.now().data).toEqual({ n: 1 });
});

test("an unmounted query no longer follows changes", async () => {
  const { server, view } = await loaded();
  view.unmount();
  await expect.poll(view.screen).toBe("");
  changed();
  expect(server.calls).toHaveLength(1);
});

test("a query works under StrictMode", async () => {
  const server = holdCalls();
  const view = renderQuery({}, true);
  const answerAndRead = () => {
    for (const call of server.calls) call.resolve({ n: 1 });
    return view.now()?.data;
  };
  await expect.poll(answerAndRead).toEqual({ n: 1 });
  await settled();
  expect(answerAndRead()).toEqual({ n: 1 });
});

test("a pushed result shows until the query has its own, and never after", async () => {
  const server = holdCalls();
  context.set({ toolName: "list", toolInput: { q: "a" }, toolResult: { from: "host" } });
  const other = renderQuery({ q: "b" });
  const view = renderQuery({ q: "a" });
  await expect.poll(() => view.now()?.data).toEqual({ from: "host" });
  expect(other.now().data).toBeUndefined();
  for (const call of server.calls) call.resolve({ from: "server" });
  await settled();
  context.set({ toolResult: { from: "an old result" } });
  await settled();
  expect(view.now().data).toEqual({ from: "server" });
});

test("a read is tried again after an outage, but not after a refusal", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { calls } = holdCalls();
  onTestFinished(watch("list", {}, () => {}).stop);
  calls[0]?.reject(new ToolError("unavailable", "Down."));
  await vi.advanceTimersByTimeAsync(1000);
  calls[1]?.reject(new ToolError("not_found", "No."));
  await vi.advanceTimersByTimeAsync(100_000);
  expect(calls).toHaveLength(2);
});

test("a write and the stream's report of it count as one change", () => {
  holdCalls();
  const listener = vi.fn();
  onTestFinished(onChange(listener));
  startAt(1);
  wrote(2);
  sawRevision(2);
  sawRevision(3);
  wrote(3);
  expect(listener).toHaveBeenCalledTimes(2);
});

test("a widget polls less the longer it is idle, at once when used, and not after teardown", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  holdCalls();
  onTestFinished(onChange(() => {}));
  const fetchRevision = vi.fn(async () => 1);
  const pollsWithin = async (time: number) => {
    fetchRevision.mockClear();
    await vi.advanceTimersByTimeAsync(time);
    return fetchRevision.mock.calls.length;
  };
  const closing = new AbortController();
  pollRevision(fetchRevision, closing.signal);
  expect(await pollsWithin(3500)).toBe(4);
  await pollsWithin(600_000);
  expect(await pollsWithin(60_000)).toBe(4);
  document.dispatchEvent(new Event("keydown"));
  expect(await pollsWithin(3500)).toBeGreaterThanOrEqual(3);
  vi.spyOn(document, "hidden", "get").mockReturnValue(true);
  document.dispatchEvent(new Event("visibilitychange"));
  expect(await pollsWithin(120_000)).toBe(2);
  closing.abort();
  expect(await pollsWithin(120_000)).toBe(0);
});

test("a query drops its data at a sign-out, even an answer on its way, and reads again afterwards", async () => {
  const server = holdCalls();
  const view = renderHook(() => useQuery("list"), undefined);
  (await server.nth(1)).resolve({ n: 1 });
  await expect.poll(() => view.now().data).toEqual({ n: 1 });
  changed();
  session.set({ signedOut: true });
  (await server.nth(2)).resolve({ n: 2 });
  await settled();
  expect(view.now()).toMatchObject({ data: undefined, error: { code: "unauthenticated" } });

  session.set({ signedOut: false });
  changed();
  (await server.nth(3)).resolve({ n: 3 });
  await expect.poll(view.now).toMatchObject({ data: { n: 3 }, error: undefined });
});
