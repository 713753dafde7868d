import { start } from "./start";

export { call } from "./call";
export { onChange } from "./changes";
export { ignoreDoubleClicks } from "./clicks";
export { ToolError } from "./errors";
export { filesOf, toFileArgument } from "./files";
export type { Action, Query } from "./hooks";
export { useAction, useHost, useQuery, useSession, useSiteTool, useViewState } from "./hooks";
export { host } from "./host";
export { pageUrl } from "./manifest";
export type { Outbox, OutboxEntry } from "./outbox";
export { useOutbox } from "./outbox";
export { refreshSession } from "./page";
export { configure } from "./page-headers";
export { registerSiteTool } from "./page-tools";
export { settled } from "./screen";
export type {
  CallOptions,
  DisplayMode,
  FileArgument,
  HostContext,
  Input,
  Output,
  Progress,
  QueryName,
  QueryState,
  ResultFile,
  Session,
  SiteTool,
  ToolName,
  Tools,
} from "./types";
export { watch } from "./watch";

start();
