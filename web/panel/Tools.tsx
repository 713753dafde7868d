import { json, type State, type Tool, visible } from "./api";
import { TryForm } from "./TryForm";

const KINDS = { read: "read", write: "write", consequential: "always asks" };

function counts(tools: Tool[]): string {
  const shown = tools.filter((tool) => !tool.hidden);
  const read = shown.filter((tool) => tool.kind === "read").length;
  const hidden = tools.length > shown.length ? `; ${tools.length - shown.length} hidden` : "";
  return `${shown.length} tool${shown.length === 1 ? "" : "s"}: ${read} read, ${shown.length - read} write${hidden}`;
}

export function Tools({ tabs }: { tabs: State["tabs"] }) {
  return (
    <section aria-labelledby="tools">
      <h2 id="tools">Available tools</h2>
      {!tabs.length && <p className="empty">Open a page in the browser. Its site tools appear here.</p>}
      {tabs.map((tab) => (
        <div className="card" key={tab.id}>
          <div className="caption">
            <h3>{visible(tab.url)}</h3>
            <p className="muted">
              {tab.tools.length ? counts(tab.tools) : "This page offers no site tools."}
            </p>
          </div>
          {tab.tools.map((tool) => (
            <ToolRow key={`${tool.origin} ${tool.name}`} tab={tab.id} tool={tool} />
          ))}
        </div>
      ))}
    </section>
  );
}

function ToolRow({ tab, tool }: { tab: number; tool: Tool }) {
  return (
    <details>
      <summary>
        <code>{visible(tool.name)}</code>
        {tool.source !== "native" && <span className="tag">{tool.source}</span>}
        <span className={`tag ${tool.hidden ? "" : tool.kind}`}>
          {tool.hidden ? "hidden" : KINDS[tool.kind]}
        </span>
      </summary>
      <div className="body stack">
        {tool.title && <strong>{visible(tool.title)}</strong>}
        <p>{visible(tool.description)}</p>
        {tool.in_frame && <p className="muted">In a frame of {tool.origin}</p>}
        {tool.hidden ? <p className="muted">{tool.hidden}</p> : <TryForm tab={tab} tool={tool} />}
        <details className="schema">
          <summary>Schema</summary>
          <pre>{json(tool.input_schema)}</pre>
        </details>
      </div>
    </details>
  );
}
