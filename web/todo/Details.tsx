import type { Fields } from "./types";

const PRIORITIES = ["Urgent", "High", "Normal", "Low"];

/** The fields beside a task's title, for adding and for editing. */
export function Details({ fields, change }: { fields: Fields; change: (part: Partial<Fields>) => void }) {
  return (
    <div className="details">
      <label>
        <span>Due</span>
        <input
          type="date"
          max="9999-12-31"
          value={fields.due}
          onChange={(event) => change({ due: event.currentTarget.value })}
        />
      </label>
      <label>
        <span>Priority</span>
        <select
          value={fields.priority}
          onChange={(event) => change({ priority: event.currentTarget.value as Fields["priority"] })}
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
          onChange={(event) => change({ list: event.currentTarget.value })}
        />
      </label>
      <label className="wide">
        <span>Notes</span>
        <textarea
          rows={2}
          value={fields.notes}
          onChange={(event) => change({ notes: event.currentTarget.value })}
        />
      </label>
    </div>
  );
}
