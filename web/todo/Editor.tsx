import { useAction } from "bothways";
import { type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import { Details, dateProblem } from "./Details";
import { pressed } from "./keys";
import { taskFailure } from "./Notice";
import type { Fields, Task } from "./types";

export function Editor({ task, close }: { task: Task; close: () => void }) {
  const update = useAction("update_todo");
  const input = useRef<HTMLInputElement>(null);
  // Only what was typed is sent, so an agent's edit to another field meanwhile survives.
  const [typed, setTyped] = useState<Partial<Fields>>({});
  const fields: Fields = { due: "", repeat: "", ...task, ...typed };
  const change = (part: Partial<Fields>) => setTyped((old) => ({ ...old, ...part }));
  const [problem, setProblem] = useState<string>();
  const error = problem ?? (update.error && taskFailure(update.error).text);
  const latest = useRef(typed);
  latest.current = typed;
  useLayoutEffect(() => input.current?.focus(), []);

  async function save() {
    const found = dateProblem(input.current?.parentElement ?? null);
    setProblem(found);
    if (found) return;
    const saved = !Object.keys(typed).length || (await update.run({ id: task.id, ...typed }));
    // What was typed during the save is not in it, so the editor then stays open.
    if (saved && latest.current === typed) close();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (pressed(event, "Escape")) close();
    const submits = event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey;
    if (!submits || !pressed(event, "Enter")) return;
    event.preventDefault(); // or the press would also reach the Edit button, which takes the focus back
    save();
  }

  return (
    <fieldset className="editor" aria-label="Edit task" onKeyDown={onKeyDown}>
      <input
        ref={input}
        aria-label="Title"
        value={fields.title}
        onInput={(event) => change({ title: event.currentTarget.value })}
      />
      <Details fields={fields} change={change} />
      {error && (
        <p className="error" role="alert">
          {error}
        </p>
      )}
      <div className="line">
        <button type="button" className="primary" onClick={save}>
          {update.pending ? "Saving…" : "Save"}
        </button>
        <button type="button" className="quiet" onClick={close}>
          Cancel
        </button>
      </div>
    </fieldset>
  );
}
