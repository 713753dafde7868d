import type {
  McpUiDownloadFileRequest,
  McpUiHostContext,
  McpUiUpdateModelContextRequest,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { defaultContext, type HostMode, inlineLimit } from "../host/mode";
import { type SiteTool, Widget } from "../host/widget";
import type { Call } from "./calls";
import type { Connection } from "./connection";
import { record } from "./Log";
import { Blocks, Folded } from "./Result";
import { SiteTools } from "./SiteTools";
import { Stage } from "./Stage";
import type { Status } from "./status";
import { type Switches, widthOf } from "./switches";

interface Props {
  call: Call;
  connection: Connection;
  status: Status;
  /** Is kept set to what the widget has told the model. */
  modelContext: { current: string };
  switches: Switches;
  onSwitch(changes: Partial<Switches>): void;
  onDismiss(): void;
}

function contextOf(switches: Switches, mode: HostMode): McpUiHostContext {
  const { theme, locale, displayMode } = switches;
  const width = widthOf(switches);
  const height = displayMode === "fullscreen" ? {} : inlineLimit(mode);
  return { theme, locale, displayMode, containerDimensions: { ...height, ...(width && { width }) } };
}

/** The widget of one call. A new connection loads the view again and sends it the stored result. */
export function WidgetStage({
  call,
  connection,
  status,
  modelContext: told,
  switches,
  onSwitch,
  onDismiss,
}: Props) {
  const mode = status.hosts[switches.host] as HostMode;
  const [siteTools, setSiteTools] = useState<SiteTool[]>([]);
  const container = useRef<HTMLDivElement>(null);
  const previous = useRef<{ turn: number; widget: Widget }>(undefined);
  const [widget, setWidget] = useState<Widget>();
  const [problems, setProblems] = useState<string[]>([]);
  const [requests, setRequests] = useState<{ id: string; request: ReactNode }[]>([]);
  const [modelContext, setModelContext] = useState<McpUiUpdateModelContextRequest["params"]>();

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new connection, call or host loads the view again
  useEffect(() => {
    const { link, tools } = connection;
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool || !container.current) return;
    let current = true;
    const reloaded = previous.current?.turn === call.turn ? previous.current.widget : undefined;
    const onProblem = (problem: string) =>
      current && setProblems((old) => [...new Set([...old, problem])].slice(-10));
    const show = (request: ReactNode) =>
      setRequests((old) => [...old, { id: crypto.randomUUID(), request }].slice(-5));
    const opening = new Widget({
      container: container.current,
      link,
      sandboxOrigin: status.sandbox,
      mode,
      keepDisplayMode: Boolean(reloaded),
      onSiteTools: (registered) => current && setSiteTools(registered),
      tool,
      tools,
      context: {
        ...defaultContext(mode),
        ...contextOf(switches, mode),
        viewState: reloaded?.context.viewState ?? null,
      },
      onTraffic: record,
      onProblem,
      onDisplayMode: (displayMode) => onSwitch({ displayMode }),
      onModelContext: setModelContext,
      onMessage: ({ content }) =>
        show(
          <>
            Said to the model: <Blocks blocks={content} />
          </>,
        ),
      onOpenLink: (url) =>
        show(
          <>
            Asked to open <Address url={url} />
          </>,
        ),
      onDownload: ({ contents }) =>
        contents.forEach(
          (file) =>
            void show(
              <>
                Offered <Download file={file} />
              </>,
            ),
        ),
      onTeardownRequest: onDismiss,
    });
    previous.current = { turn: call.turn, widget: opening };
    setProblems([]);
    setSiteTools([]);
    setRequests([]);
    setModelContext(undefined);
    opening
      .open()
      .then(() => opening.sendInput(call.input))
      .then(() => current && setWidget(opening))
      .catch((error) => onProblem(error.message));
    return () => {
      current = false;
      setWidget(undefined);
      void opening.close();
    };
  }, [connection, call.turn, switches.host]);

  const { result, error } = call;
  useEffect(() => {
    if (result) void widget?.sendResult(result);
    else if (error) void widget?.sendCancelled(error.message);
  }, [widget, result, error]);
  useEffect(() => widget?.setContext(contextOf(switches, mode)), [widget, switches, mode]);
  useEffect(() => {
    const texts = modelContext?.content?.map((block) => (block.type === "text" ? block.text : "")) ?? [];
    told.current = [...texts, JSON.stringify(modelContext?.structuredContent)].join("\n").trim();
    return () => {
      told.current = "";
    };
  }, [modelContext, told]);

  return (
    <>
      <Stage frame={container} width={widthOf(switches)} mode={switches.displayMode} />
      {!widget && !problems.length && <p className="muted">Waiting for the widget…</p>}
      {widget && siteTools.length > 0 && switches.displayMode === "fullscreen" && (
        <details className="widget-tools">
          <summary>The widget’s site tools</summary>
          <SiteTools
            label="Widget tool"
            action="Run in the widget"
            tools={siteTools}
            call={(name, input) => widget.callSiteTool(name, input)}
          />
        </details>
      )}
      {problems.map((problem) => (
        <p key={problem} className="error" role="alert">
          {problem}
        </p>
      ))}
      {requests.map(({ id, request }) => (
        <div key={id} className="request">
          {request}
        </div>
      ))}
      {modelContext && (
        <div className="request">
          Context for the model: <Blocks blocks={modelContext.content} />
          <Folded title="Structured context" value={modelContext.structuredContent} />
        </div>
      )}
    </>
  );
}

function Address({ url }: { url: string }) {
  if (!/^(https?|mailto):/.test(url)) return <code>{url}</code>;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {url}
    </a>
  );
}

function Download({ file }: { file: McpUiDownloadFileRequest["params"]["contents"][number] }) {
  if (file.type === "resource_link") return <Address url={file.uri} />;
  const { resource } = file;
  const name = resource.uri.split("/").pop() || "download";
  const body = "text" in resource ? `,${encodeURIComponent(resource.text)}` : `;base64,${resource.blob}`;
  return (
    <a href={`data:application/octet-stream${body}`} download={name}>
      {name}
    </a>
  );
}
