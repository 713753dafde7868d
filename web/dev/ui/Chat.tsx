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

  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each connection
  useEffect(() => {
    forgetChallenges();
    // Another's server is called only when asked, since its hints prove nothing.
    if (!status.site) return;
    // Running the last read again shows what an edit did to it.
    const tool = tools.find((each) => (last ? each.name === last.name : opensByItself(each)));
    if (tool?.annotations?.readOnlyHint) run(link, tool, last?.input ?? {}, last?.turn);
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
