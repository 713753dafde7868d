import type { HostContext, Json, Session } from "./types";

export interface Store<Value> {
  get(): Value;
  set(changes: Partial<Value>): void;
  subscribe(listener: () => void): () => void;
}

function store<Value>(value: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(changes) {
      value = { ...value, ...changes };
      for (const listener of [...listeners]) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export const context = store<HostContext>({
  surface: "page",
  ready: false,
  theme: "light",
  locale: "en",
  timeZone: "UTC",
  displayMode: "fullscreen",
  availableDisplayModes: ["fullscreen"],
});
export const session = store<Session>({ user: null, accountUrl: null, loginUrl: null, signedOut: false });
export const viewState = store<Json>({});
