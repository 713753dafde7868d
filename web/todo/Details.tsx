import type { Fields } from "./types";

const PRIORITIES = ["Urgent", "High", "Normal", "Low"];

const REPEATS = ["every day", "every weekday", "every week", "every 2 weeks", "every month", "every year"];

/**
 * Why the due date within `parent` cannot be saved, if so; it then gets the focus.
 * A date field reports a half-typed or impossible date as "", which would erase the date.
 */
export function dateProblem(parent: Element | null): string | undefined {
  const field = parent?.querySelector<HTMLInputElement>("[type=date]");
  if (!field || field.validity.valid) return undefined;
  field.focus();
  return field.validity.badInput
    ? "The due date is incomplete, or there is no such day. Correct it, or clear all of it."
    : "Give the due date’s year in four digits, such as 2027.";
}

/** What the list and repeat fields suggest. */
export function Suggestions({ lists }: { lists: string[] }) {
  return Object.entries({ "list-names": lists, repeats: REPEATS }).map(([id, values]) => (
    <datalist key={id} id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  ));
}

/** The fields beside a task's title, for adding and for editing. */
export function Details({ fields, change }: { fields: Fields; change: (part: Partial<Fields>) => void }) {
  return (
    <div className="details">
      <label>
        <span>Due</span>
        <input
          type="date"
          min="1900-01-01"
          max="9999-12-31"
          value={fields.due}
          onInput={(event) => change({ due: event.currentTarget.value })}
        />
      </label>
      <label>
        <span>Priority</span>
        <select
          value={fields.priority}
          onInput={(event) => change({ priority: event.currentTarget.value as Fields["priority"] })}
        >
          {PRIORITIES.map((name) => (
            <option key={name} value={name.toLowerCase()}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        <span>List</span>
        <input
          list="list-names"
          value={fields.list}
          onInput={(event) => change({ list: event.currentTarget.value })}
        />
      </label>
      <label>
        <span>Repeat</span>
        <input
          list="repeats"
          placeholder="never"
          value={fields.repeat}
          onInput={(event) => change({ repeat: event.currentTarget.value })}
        />
      </label>
      <label className="wide">
        <span>Notes</span>
        <textarea
          rows={2}
          value={fields.notes}
          onInput={(event) => change({ notes: event.currentTarget.value })}
        />
      </label>
    </div>
  );
}
