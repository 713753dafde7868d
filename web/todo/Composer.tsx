import { useAction } from "bothways";
import { useRef, useState } from "react";
import { Details } from "./Details";
import { Icon } from "./Icon";
import { pressed } from "./keys";
import type { Notify } from "./Notice";
import type { Fields } from "./types";

// No <form> here or in the editor: some hosts' sandboxes never fire its submit event.
export function Composer({ defaults, notify }: { defaults: Partial<Fields>; notify: Notify }) {
  const add = useAction("add_todo");
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<Partial<Fields>>({});
  const [open, setOpen] = useState(false);
  const fields: Fields = {
    title: "",
    notes: "",
    list: "",
    priority: "normal",
    due: "",
    ...defaults,
    ...typed,
  };
  const change = (part: Partial<Fields>) => setTyped((old) => ({ ...old, ...part }));

  async function submit() {
    input.current?.focus();
    if (!fields.title.trim()) return;
    // Cleared at once, so that the next task can be typed while this one saves.
    setTyped({});
    if (await add.run(fields)) return notify({ text: "Task added", brief: true });
    setTyped((next) => ({ ...typed, ...next, title: [fields.title, next.title].filter(Boolean).join(" ") }));
  }

  return (
    <fieldset
      className="composer"
      onKeyDown={(event) => pressed(event, "Enter") && event.target instanceof HTMLInputElement && submit()}
    >
      <div className="line">
        <input
          ref={input}
          aria-label="New task"
          aria-keyshortcuts="n"
          placeholder="Add a task"
          autoComplete="off"
          enterKeyHint="done"
          value={fields.title}
          onChange={(event) => change({ title: event.currentTarget.value })}
        />
        <button
          type="button"
          className="quiet icon"
          aria-label="Details"
          title="Due date, priority, list and notes"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <Icon name="details" />
        </button>
        <button type="button" className="primary" onClick={submit}>
          Add
        </button>
      </div>
      {open && <Details fields={fields} change={change} />}
      {add.error && (
        <p className="error" role="alert">
          {add.error.message}
        </p>
      )}
    </fieldset>
  );
}
