export { call } from "./call.js";
export { onChange } from "./changes.js";
export { ToolError } from "./errors.js";
export type { Action, Query } from "./hooks.js";
export { useAction, useHost, useQuery, useSession, useSiteTool, useViewState } from "./hooks.js";
export { host } from "./host.js";
export { registerSiteTool } from "./page-tools.js";
export type { CallOptions, DisplayMode, HostContext, Input, Output, Progress, QueryName, QueryState, Session, SiteTool, ToolName, Tools, } from "./types.js";
export { watch } from "./watch.js";
