import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { onTestFinished, vi } from "vitest";
import type { RegisteredTool } from "../site-tools";
import { context, session } from "../state";
import { type SendOptions, type Surface, setSurface } from "../surface";

interface HeldCall {
  name: string;
  args: unknown;
  options: SendOptions;
  resolve(data: unknown): void;
  reject(error: unknown): void;
}

/** A surface whose calls wait until the test answers them, in any order. */
export function holdCalls({ retrySafe = false } = {}) {
  const calls: HeldCall[] = [];
  const saveViewState = vi.fn();
  const held: Partial<Surface> = {
    ready: Promise.resolve(),
    follow() {},
    isRetrySafe: async () => retrySafe,
    saveViewState,
    call: (name, args, options) =>
      new Promise((resolve, reject) => calls.push({ name, args, options, resolve, reject })),
  };
  setSurface(held as Surface);
  onTestFinished(() => {
    for (const call of calls) call.resolve({});
  });
  context.set({ toolName: undefined, toolInput: undefined, toolResult: undefined });
  session.set({ signedOut: false });
  return {
    calls,
    saveViewState,
    /** Wait for the call with this number, counting from 1. */
    nth: (number: number) => vi.waitUntil(() => calls[number - 1], { interval: 1 }),
  };
}

export function recordSiteTools() {
  const current = new Map<string, RegisteredTool>();
  const registerTool = vi.fn((tool: RegisteredTool, { signal }: { signal: AbortSignal }) => {
    current.set(tool.name, tool);
    signal.addEventListener("abort", () => current.delete(tool.name));
  });
  Object.assign(document, { modelContext: { registerTool } });
  return {
    current,
    registerTool,
    get: (name: string) => vi.waitUntil(() => current.get(name), { interval: 1 }),
  };
}

function View({ useValue, seen }: { useValue: () => unknown; seen: unknown[] }): ReactNode {
  seen.push(useValue());
  return JSON.stringify(seen.at(-1)) ?? null;
}

/** Render a hook, as JSON, so that tests can read both its value and the screen. */
export function renderHook<Props, Value>(
  useValue: (props: Props) => Value,
  props: NoInfer<Props>,
  strict = false,
) {
  const container = document.body.appendChild(document.createElement("div"));
  const root = createRoot(container);
  const seen: Value[] = [];
  const rerender = (given: Props) => {
    const view = <View useValue={() => useValue(given)} seen={seen} />;
    root.render(strict ? <StrictMode>{view}</StrictMode> : view);
  };
  rerender(props);
  onTestFinished(() => root.unmount());
  return {
    seen,
    rerender,
    unmount: () => root.render(null),
    screen: () => container.textContent,
    now: () => seen.at(-1) as Value,
  };
}
