import { useState } from "react";
import { expect, onTestFinished, test, vi } from "vitest";
import { ToolError } from "../errors";
import { useQuery, useSiteTool } from "../hooks";
import { registerSiteTool } from "../page-tools";
import { session } from "../state";
import type { SiteTool } from "../types";
import { holdCalls, recordSiteTools, renderHook } from "./harness";

const inputSchema = {
  type: "object",
  properties: {
    text: { type: "string", maxLength: 5 },
    times: { type: "integer", default: 2 },
    place: { type: "object", properties: { x: { type: "number" } } },
  },
  required: ["text"],
};

const useTool = (value: number) => {
  useSiteTool({
    name: "get",
    description: "Get.",
    inputSchema: { ...inputSchema },
    execute: () => ({ value }),
  });
  return value;
};

function offer(execute: SiteTool["execute"]) {
  holdCalls();
  const tools = recordSiteTools();
  onTestFinished(registerSiteTool({ name: "tool", description: "A tool.", inputSchema, execute }));
  return tools.get("tool");
}

test("a re-render keeps the registration, and the tool sees the latest render", async () => {
  holdCalls();
  const tools = recordSiteTools();
  const view = renderHook(useTool, 1);
  const tool = await tools.get("get");
  view.rerender(2);
  await expect.poll(view.screen).toBe("2");
  expect(await tool.execute({ text: "" })).toEqual({ value: 2 });
  expect(tools.registerTool).toHaveBeenCalledOnce();
  view.unmount();
  await expect.poll(() => tools.current.size).toBe(0);
});

test("a new description registers the tool again", async () => {
  holdCalls();
  const tools = recordSiteTools();
  const view = renderHook(
    (description: string) => useSiteTool({ name: "get", description, execute() {} }),
    "Old.",
  );
  await tools.get("get");
  view.rerender("New.");
  await expect.poll(() => tools.current.get("get")?.description).toBe("New.");
});

test("a tool resolves after the state it set, and the query that depends on it, are on screen", async () => {
  const server = holdCalls();
  const tools = recordSiteTools();
  const view = renderHook(() => {
    const [q, setQ] = useState("");
    useSiteTool<{ text: string }>({
      name: "find",
      description: "Find.",
      inputSchema,
      execute: ({ text }) => setQ(text),
    });
    return useQuery("list", { q }).data;
  }, undefined);
  (await server.nth(1)).resolve({ found: "all" });
  const screenAtResolve = (await tools.get("find")).execute({ text: "a" }).then(view.screen);
  const call = await server.nth(2);
  setTimeout(() => call.resolve({ found: "a" }), 20);
  expect(await screenAtResolve).toBe('{"found":"a"}');
});

test.each([
  [{}, /"text"/],
  [{ text: 1 }, /^text: /],
  [{ text: "too long" }, /^text: /],
  [{ text: "a", place: { x: "left" } }, /^place\.x: /],
  [{ text: "a", colour: "red" }, /^colour: There is no such argument/],
  [{ text: "a", "\ud800": 1 }, /valid Unicode/],
  [[], /object/],
])("the input %j is refused with its field named", async (input, message) => {
  const execute = vi.fn();
  const result = await (await offer(execute)).execute(input);
  expect(result).toEqual({ error: { code: "invalid_input", message: expect.stringMatching(message) } });
  expect(execute).not.toHaveBeenCalled();
});

test("defaults are filled in", async () => {
  expect(await (await offer((input) => input)).execute({ text: "a" })).toEqual({ text: "a", times: 2 });
});

test.each([
  ["123", { result: "123" }],
  [[1], { result: [1] }],
  [null, { result: null }],
  [undefined, {}],
])("the result %j arrives as an object", async (value, expected) => {
  expect(await (await offer(() => value)).execute({ text: "a" })).toEqual(expected);
});

test("a ToolError is the result, and any other exception's text is only logged", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const thrown = [new ToolError("not_found", "Select something first."), new Error("a secret")];
  const tool = await offer(() => Promise.reject(thrown.shift()));
  expect(await tool.execute({ text: "a" })).toEqual({
    error: { code: "not_found", message: "Select something first." },
  });
  expect(JSON.stringify(await tool.execute({ text: "a" }))).toMatch(/^(?!.*secret).*"internal"/);
  expect(log).toHaveBeenCalledOnce();
});

test("tools are withdrawn on signing out and return on signing in again", async () => {
  holdCalls();
  const tools = recordSiteTools();
  onTestFinished(registerSiteTool({ name: "tool", description: "A tool.", execute() {} }));
  await tools.get("tool");
  session.set({ signedOut: true });
  expect(tools.current.size).toBe(0);
  session.set({ signedOut: false });
  expect(await tools.get("tool")).toMatchObject({ name: "tool" });
});
