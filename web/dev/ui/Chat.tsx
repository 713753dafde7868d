import type { Tool } from "@modelcontextprotocol/client";
import { isToolVisibilityAppOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect } from "react";
import type { Look } from "./Controls";
import { hasWidget, useCalls } from "./calls";
import type { Connection } from "./connection";
import { Failure, Result } from "./Result";
import type { Status } from "./status";
import { ToolPicker } from "./ToolPicker";
import { WidgetStage } from "./WidgetStage";

interface Props {
  connection: Connection;
  status: Status;
  look: Look;
  onLook(changes: Partial<Look>): void;
}

const opensByItself = (tool: Tool) =>
  hasWidget(tool) && tool.annotations?.readOnlyHint && !tool.inputSchema.required?.length;

/** One user's side of the chat: the model's tools, the widget, and what the model is told. */
export function Chat({ connection, status, look, onLook }: Props) {
  const { link, error } = connection;
  const tools = connection.tools.filter((tool) => !isToolVisibilityAppOnly(tool));
  const { last, shown, run, forgetChallenges, dismiss } = useCalls();

  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each connection, until something is called
  useEffect(() => {
    forgetChallenges();
    // Another's server is called only when asked, since its hints prove nothing.
    const first = status.site && !last && tools.find(opensByItself);
    if (first) run(link, first, {});
  }, [connection]);

  return (
    <>
      <section aria-labelledby="model">
        <h2 id="model">Call as the model</h2>
        {error ? (
          <Failure error={error} />
        ) : (
          <ToolPicker
            label="Tool"
            action="Call"
            tools={tools}
            onCall={(tool, input) => run(link, tool, input)}
          />
        )}
      </section>
      <div className="column">
        <section aria-labelledby="widget">
          <h2 id="widget">Widget</h2>
          {shown && !error ? (
            <WidgetStage
              key={shown.id}
              call={shown}
              connection={connection}
              sandbox={status.sandbox}
              look={look}
              onLook={onLook}
              onDismiss={dismiss}
            />
          ) : (
            <p className="empty">Call a tool that has a view, and its widget shows here.</p>
          )}
        </section>
        <section aria-labelledby="result">
          <h2 id="result">What the model gets</h2>
          {last ? <Result call={last} /> : <p className="empty">Nothing has been called yet.</p>}
        </section>
      </div>
    </>
  );
}
