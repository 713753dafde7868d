import type {
  McpUiDownloadFileRequest,
  McpUiHostContext,
  McpUiUpdateModelContextRequest,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { defaultContext, INLINE_HEIGHT, Widget } from "../host/widget";
import { type Look, widthOf } from "./Controls";
import type { Call } from "./calls";
import type { Connection } from "./connection";
import { record } from "./Log";
import { Blocks, Folded } from "./Result";
import { Stage } from "./Stage";

interface Props {
  call: Call;
  connection: Connection;
  sandbox: string;
  look: Look;
  onLook(changes: Partial<Look>): void;
  onDismiss(): void;
}

function contextOf(look: Look): McpUiHostContext {
  const { theme, locale, displayMode } = look;
  const width = widthOf(look);
  const height = displayMode === "fullscreen" ? {} : { maxHeight: INLINE_HEIGHT };
  return { theme, locale, displayMode, containerDimensions: { ...height, ...(width && { width }) } };
}

/** The widget of one call. A new connection loads the view again and sends it the stored result. */
export function WidgetStage({ call, connection, sandbox, look, onLook, onDismiss }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const previous = useRef<{ turn: number; widget: Widget }>(undefined);
  const [widget, setWidget] = useState<Widget>();
  const [problems, setProblems] = useState<string[]>([]);
  const [requests, setRequests] = useState<{ id: string; request: ReactNode }[]>([]);
  const [modelContext, setModelContext] = useState<McpUiUpdateModelContextRequest["params"]>();

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new connection or call loads the view again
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
      sandboxOrigin: sandbox,
      tool,
      tools,
      context: {
        ...defaultContext(),
        ...contextOf(look),
        viewState: reloaded?.context.viewState ?? null,
      },
      onTraffic: record,
      onProblem,
      onDisplayMode: (displayMode) => onLook({ displayMode }),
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
  }, [connection, call.turn]);

  const { result, error } = call;
  useEffect(() => {
    if (result) void widget?.sendResult(result);
    else if (error) void widget?.sendCancelled(error.message);
  }, [widget, result, error]);
  useEffect(() => widget?.setContext(contextOf(look)), [widget, look]);

  return (
    <>
      <Stage frame={container} width={widthOf(look)} mode={look.displayMode} />
      {!widget && !problems.length && <p className="muted">Waiting for the widget…</p>}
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
