import { useAction, useQuery } from "bothways";
import { useState } from "react";

export function Items() {
  // A query runs again after every change, whichever surface made it.
  const list = useQuery("list_items");
  const add = useAction("add_item");
  const [name, setName] = useState("");
  const error = add.error ?? list.error;

  async function submit() {
    if (add.pending || !name.trim() || !(await add.run({ name }))) return;
    // Keep whatever was typed while it was being saved.
    setName((typed) => (typed.startsWith(name) ? typed.slice(name.length) : typed));
  }

  return (
    <main>
      <h1>__TITLE__</h1>
      {/* Not a <form>: some chat hosts never fire its submit event. */}
      <div className="add">
        <input
          aria-label="New item"
          placeholder="New item"
          value={name}
          onChange={(event) => setName(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && submit()}
        />
        <button type="button" className="primary" onClick={submit}>
          {add.pending ? "Adding…" : "Add"}
        </button>
      </div>
      {error && (
        <p className="error" role="alert">
          {error.displayMessage}
        </p>
      )}
      {list.loading && <p className="muted">Loading…</p>}
      {list.data?.items.length === 0 && <p className="muted">Nothing here yet.</p>}
      <ul className="items">
        {list.data?.items.map((item) => (
          <li key={item.id}>
            <span>{item.name}</span>
            <span className="muted">× {item.quantity}</span>
          </li>
        ))}
      </ul>
    </main>
  );
}
