import type { ToolError } from "./errors";

/** The app's tools by name. The file that `bothways types` writes fills this in. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface Tools {}

export type Json = Record<string, unknown>;

type Known = [keyof Tools] extends [never]
  ? Record<string, { input: Json; output: Json; readOnly: boolean }>
  : Tools;

export type ToolName = keyof Known & string;
/** The read-only tools, which alone are safe to run again whenever something changes. */
export type QueryName = { [N in ToolName]: true extends Known[N]["readOnly"] ? N : never }[ToolName];
export type Input<N extends ToolName> = Known[N]["input"];
export type Output<N extends ToolName> = Known[N]["output"];

/** A tool's arguments, which may be left out if none is required, and then options. */
export type Arguments<N extends ToolName, Options> =
  Record<string, never> extends Input<N>
    ? [args?: Input<N>, options?: Options]
    : [args: Input<N>, options?: Options];

/** A tool's `File` argument. */
export type FileArgument = { name: string; media_type?: string } & ({ text: string } | { base64: string });

/** A file in a tool's `Reply`. Its `url` downloads it for 15 minutes, with no sign-in. */
export interface ResultFile {
  name: string;
  mediaType: string;
  size: number;
  url: string;
}

export interface Progress {
  done: number;
  total?: number | null;
  message?: string | null;
}

export interface CallOptions {
  /** Aborting cancels the call and rejects with the signal's reason. A write may still have been saved. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Names one write, so that the server runs it once however often it is sent. By default, each call has its own. */
  idempotencyKey?: string;
  /** Pass "site_tool" when a page-only tool calls the server on an agent's behalf. */
  surface?: "page" | "site_tool";
}

export interface QueryState<Data> {
  data: Data | undefined;
  error: ToolError | undefined;
  /** True until the first answer for these arguments. A refresh in the background leaves it false. */
  loading: boolean;
}

export type DisplayMode = "inline" | "fullscreen" | "pip";

export interface HostContext {
  surface: "page" | "widget";
  /** False until a widget's host has answered, so that the rest still holds the browser's own values. */
  ready: boolean;
  theme: "light" | "dark";
  locale: string;
  timeZone: string;
  displayMode: DisplayMode;
  availableDisplayModes: DisplayMode[];
  containerDimensions?: { width?: number; height?: number; maxWidth?: number; maxHeight?: number };
  safeAreaInsets?: { top: number; right: number; bottom: number; left: number };
  /** The widget has stopped polling and retrying, because its host refuses calls or asks about each. */
  paused?: boolean;
  /** The call that opened this widget: its tool, its arguments, and its data or its error. */
  toolName?: string;
  toolInput?: Json;
  toolResult?: Json;
  toolError?: ToolError;
}

export interface Session {
  user: { id: string; name: string } | null;
  accountUrl: string | null;
  loginUrl: string | null;
  /** The person this page was loaded for has since signed out, or another has signed in. */
  signedOut: boolean;
}

/** A tool that lives in the page alone. */
export interface SiteTool<Args = Json> {
  name: string;
  description: string;
  title?: string;
  /** JSON Schema for an object. Unknown arguments are refused unless it has `additionalProperties`. */
  inputSchema?: Json;
  readOnly?: boolean;
  consequential?: boolean;
  untrusted?: boolean;
  execute(input: Args, options: { signal: AbortSignal }): unknown;
}
