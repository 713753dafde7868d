import { type FileArgument, type Input, toFileArgument, useAction } from "bothways";
import { useState } from "react";
import type { ImportResult } from "../types";
import { Dialog } from "./Dialog";

const MAX_MEGABYTES = 10;

const tasks = (count: number) => `${count.toLocaleString()} ${count === 1 ? "task" : "tasks"}`;

export function ImportDialog({ close }: { close: () => void }) {
  const { run, pending, error, reset } = useAction("import_todos");
  const [file, setFile] = useState<FileArgument>();
  const [result, setResult] = useState<ImportResult>();
  const [problem, setProblem] = useState<string>();

  async function choose(field: HTMLInputElement) {
    const chosen = field.files?.[0];
    if (!chosen) return;
    reset();
    setResult(undefined);
    setProblem(undefined);
    if (chosen.size > MAX_MEGABYTES * 1e6) return setProblem(`The file is larger than ${MAX_MEGABYTES} MB.`);
    const read = await toFileArgument(chosen).catch(() => setProblem("The file could not be read."));
    if (!read) return;
    setFile(read);
    send({ file: read });
  }

  const send = async (args: Input<"import_todos">) => setResult(await run(args));

  return (
    <Dialog title="Import tasks" error={problem ?? error} busy={pending} close={close}>
      <p className="muted">
        Choose a Todoist CSV or ZIP backup, a todo.txt file, or an export from this app. Tasks that are here
        already are skipped.
      </p>
      <input
        type="file"
        aria-label="File to import"
        onClick={(event) => {
          if (pending) event.preventDefault();
          else event.currentTarget.value = ""; // so that a corrected file of the same name counts as a change
        }}
        onChange={(event) => choose(event.currentTarget)}
      />
      {file && error?.message.includes("date_order") && (
        <div className="line">
          <button type="button" onClick={() => send({ file, date_order: "day_first" })}>
            Day comes first
          </button>
          <button type="button" onClick={() => send({ file, date_order: "month_first" })}>
            Month comes first
          </button>
        </div>
      )}
      <div role="status">
        {pending && <p>Importing…</p>}
        {result && (
          <p>
            <b>Imported {tasks(result.added_count)}.</b>
            {result.skipped_count > 0 && ` Skipped ${tasks(result.skipped_count)} already here.`}
          </p>
        )}
        {result && result.not_kept.length > 0 && (
          <ul className="remarks">
            {result.not_kept.map((remark) => (
              <li key={remark}>{remark}</li>
            ))}
          </ul>
        )}
      </div>
    </Dialog>
  );
}
