import { useState } from "react";
import { SchemaForm } from "../ui/SchemaForm";
import { json, request, type Tool, visible } from "./api";

export function TryForm({ tab, tool }: { tab: number; tool: Tool }) {
  const [running, setRunning] = useState(false);
  const [outcome, setOutcome] = useState<{ message?: string; output?: unknown }>();

  async function run(given: unknown) {
    if (running) return;
    setRunning(true);
    setOutcome(undefined);
    try {
      setOutcome(await request("try", { tab, origin: tool.origin, name: tool.name, arguments: given }));
    } catch (error) {
      setOutcome({ message: (error as Error).message });
    }
    setRunning(false);
  }

  return (
    <>
      <SchemaForm schema={tool.input_schema} display={visible} onSubmit={run}>
        <button type="submit" className="primary">
          Try it
        </button>
        <span role="status" className="muted">
          {running ? "Running. Any question appears at the top." : outcome && !outcome.message ? "Done." : ""}
        </span>
      </SchemaForm>
      {outcome?.message && (
        <p className="error" role="alert">
          {visible(outcome.message)}
        </p>
      )}
      {outcome?.output != null && <pre>{json(outcome.output)}</pre>}
    </>
  );
}
