import { call, useHost } from "bothways";
import { useLayoutEffect, useRef, useState } from "react";
import { dueLabel } from "./dates";
import { Editor } from "./Editor";
import { passFocusOn } from "./focus";
import { Icon } from "./Icon";
import { deleted, type Message, type Notify, taskFailure } from "./Notice";
import { Summary } from "./Summary";
import type { Task } from "./types";

interface Props {
  task: Task;
  today: string;
  /** Set on the first task of a group. Groups are not elements, so a task keeps its state as it moves. */
  heading?: string;
  /** Whether this is the row whose controls Tab reaches. */
  current: boolean;
  makeCurrent: () => void;
  notify: Notify;
  editing: boolean;
  openEditor: () => void;
  closeEditor: () => void;
}

export function TaskRow({ task, today, heading, notify, editing, ...props }: Props) {
  const { id, title, completed_at } = task;
  const { locale } = useHost();
  const row = useRef<HTMLLIElement>(null);
  const editButton = useRef<HTMLButtonElement>(null);
  const wasEditing = useRef(false);
  // An action shows at once, and gives way to the first data that arrives after it is saved.
  const [acted, setActed] = useState<"ticked" | "cleared" | "leaving">();
  const saving = useRef(false);
  const completed = acted === "ticked" || (acted !== "cleared" && task.completed);
  const tabIndex = props.current ? 0 : -1;
  // biome-ignore lint/correctness/useExhaustiveDependencies: new data is the event that this waits for
  useLayoutEffect(() => {
    if (!saving.current) setActed(undefined);
  }, [task]);
  useLayoutEffect(() => {
    if (wasEditing.current) editButton.current?.focus();
    wasEditing.current = editing;
  }, [editing]);

  async function act(shown: typeof acted, write: () => Promise<Message>) {
    // A second press on a row that is leaving would fail, and replace Undo.
    if (saving.current || acted === "leaving") return;
    passFocusOn(row.current);
    saving.current = true;
    setActed(shown);
    const outcome = await write().catch(taskFailure);
    saving.current = false;
    if (outcome.failed) setActed(undefined);
    notify(outcome);
  }

  const complete = () =>
    act("ticked", async () => {
      const { tasks, changed_ids } = await call("complete_todo", { id });
      const next = changed_ids[1] && tasks[1]?.due;
      const text = next ? `Task completed. Next due: ${dueLabel(next, today, locale)}` : "Task completed";
      return { text, undo: () => call("reopen_todo", { id }) };
    });
  const reopen = () =>
    act("cleared", async () => {
      await call("reopen_todo", { id });
      return { text: "Task reopened", undo: () => call("complete_todo", { id, completed_at }) };
    });
  const remove = () => act("leaving", () => call("delete_todo", { id }).then(() => deleted(id)));
  const restore = () =>
    act("leaving", async () => {
      const list = (await call("restore_todo", { id })).tasks[0]?.list;
      return { text: `Task restored${list && ` to ${list}`}`, undo: () => call("delete_todo", { id }) };
    });

  const summary = <Summary task={task} today={today} tabIndex={tabIndex} />;
  const className = `task${completed ? " done" : ""}${acted === "leaving" ? " leaving" : ""}`;
  return (
    <li ref={row} data-id={id} onFocusCapture={props.makeCurrent}>
      {heading && <h2>{heading}</h2>}
      {editing ? (
        <Editor task={task} close={props.closeEditor} />
      ) : task.deleted_at ? (
        <div className={className}>
          {summary}
          <button type="button" tabIndex={tabIndex} aria-label={`Restore ${title}`} onClick={restore}>
            Restore
          </button>
        </div>
      ) : (
        <div className={className}>
          <input
            type="checkbox"
            tabIndex={tabIndex}
            aria-label={title}
            checked={completed}
            onClick={(event) => (saving.current || acted === "leaving") && event.preventDefault()}
            onChange={completed ? reopen : complete}
          />
          {summary}
          <button
            ref={editButton}
            type="button"
            tabIndex={tabIndex}
            className="quiet icon"
            aria-label={`Edit ${title}`}
            onClick={props.openEditor}
          >
            <Icon name="edit" />
          </button>
          <button
            type="button"
            tabIndex={tabIndex}
            className="quiet icon"
            aria-label={`Delete ${title}`}
            onClick={remove}
          >
            <Icon name="trash" />
          </button>
        </div>
      )}
    </li>
  );
}
