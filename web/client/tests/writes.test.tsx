import { expect, onTestFinished, test, vi } from "vitest";
import { call } from "../call";
import { ignoreDoubleClicks } from "../clicks";
import { ToolError } from "../errors";
import { useOutbox } from "../outbox";
import { session, viewState } from "../state";
import { holdCalls, renderHook } from "./harness";

const lost = () => new ToolError("unavailable", "The server did not answer.");

function fakeTimers() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

test("a write with no answer is sent twice more under its key, and the next write has another", async () => {
  fakeTimers();
  const { calls } = holdCalls({ retrySafe: true });
  const outcome = call("add").catch((error) => error.code);
  for (let attempt = 0; attempt < 3; attempt++) {
    calls[attempt]?.reject(lost());
    await vi.advanceTimersByTimeAsync(10_000);
  }
  expect(await outcome).toBe("unavailable");
  call("add");
  const keys = calls.map(({ options }) => options.idempotencyKey);
  expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, false]);
});

test.each([
  ["the server saves no key", false, lost(), () => {}],
  ["the server refused it", true, new ToolError("conflict", "No."), () => {}],
  ["someone else has signed in", true, lost(), () => session.set({ user: { id: "second", name: "" } })],
])("a write is not sent again if %s", async (_, retrySafe, error, meanwhile) => {
  fakeTimers();
  const { calls } = holdCalls({ retrySafe });
  session.set({ user: { id: "first", name: "" } });
  const outcome = call("add").catch((thrown) => thrown);
  calls[0]?.reject(error);
  meanwhile();
  await vi.advanceTimersByTimeAsync(10_000);
  expect([await outcome, calls.length]).toEqual([error, 1]);
});

test("an outbox keeps each failed write apart, and retries one under its key", async () => {
  const server = holdCalls();
  const saved = vi.fn();
  const view = renderHook(() => useOutbox("add", saved), undefined, true);
  (await vi.waitUntil(view.now)).send({ n: 1 });
  view.now().send({ n: 2 });
  for (const each of server.calls) each.reject(lost());
  const shown = () => view.now().entries.map(({ args, error }) => [args.n, error?.code]);
  await expect.poll(shown).toEqual([
    [1, "unavailable"],
    [2, "unavailable"],
  ]);
  const key = view.now().entries[1]?.key ?? "";
  view.now().retry(key);
  expect([server.calls[1], server.calls[2]].map((each) => each?.options.idempotencyKey)).toEqual([key, key]);
  server.calls[2]?.resolve({ done: 2 });
  await expect.poll(shown).toEqual([[1, "unavailable"]]);
  expect(saved.mock.calls).toEqual([[{ done: 2 }]]);
});

test.each([true, false])(
  "after a reload, an outbox resends only what is recent and safe (%s)",
  async (safe) => {
    const server = holdCalls({ retrySafe: safe });
    const entries = [0, Date.now()].map((at) => ({ key: `${safe}${at}`, args: { at }, at }));
    viewState.set({ "bothways:outbox:add": entries });
    const view = renderHook(() => useOutbox("add"), undefined, true);
    await expect.poll(() => view.now()?.entries.map(({ error }) => !!error)).toEqual([true, !safe]);
    expect(server.calls.map(({ options }) => options.idempotencyKey)).toEqual(safe ? [entries[1]?.key] : []);
  },
);

test("the second click of a double click presses no control", () => {
  onTestFinished(ignoreDoubleClicks());
  const button = document.body.appendChild(document.createElement("button"));
  const details: number[] = [];
  button.onclick = ({ detail }) => details.push(detail);
  for (const detail of [0, 1, 2, 3]) button.dispatchEvent(new MouseEvent("click", { detail, bubbles: true }));
  expect(details).toEqual([0, 1]);
});

test.each([
  ["The task was deleted. restore_todo brings it back.", "The task was deleted."],
  ["Nobody is signed in. Ask the user to sign in, then try again.", "Nobody is signed in."],
  ["title: my_list is too long. Shorten it.", "Title: my_list is too long. Shorten it."],
])("a person is not shown advice for a model: %s", (message, shown) => {
  expect(new ToolError("conflict", message).displayMessage).toBe(shown);
});
