import { call, useHost } from "bothways";
import { type MouseEvent, useLayoutEffect, useRef, useState } from "react";
import { dueLabel } from "./dates";
import { Editor } from "./Editor";
import { Icon } from "./Icon";
import { deleted, failure, type Notify } from "./Notice";
import type { Task } from "./types";

interface Props {
  task: Task;
  today: string;
  /** Set on the first task of a group. Groups are not elements, so a task keeps its state as it moves. */
  heading?: string;
  notify: Notify;
  editing: boolean;
  openEditor: () => void;
  closeEditor: () => void;
}

export function TaskRow({ task, today, heading, notify, editing, openEditor, closeEditor }: Props) {
  const { id, title } = task;
  const row = useRef<HTMLLIElement>(null);
  const editButton = useRef<HTMLButtonElement>(null);
  const wasEditing = useRef(false);
  // A tick shows at once, and gives way to the first data that arrives after it is saved.
  const [ticked, setTicked] = useState<boolean>();
  const saving = useRef(false);
  const removed = useRef(false);
  const completed = ticked ?? task.completed;
  // biome-ignore lint/correctness/useExhaustiveDependencies: new data is the event that this waits for
  useLayoutEffect(() => {
    if (saving.current) return;
    setTicked(undefined);
    removed.current = false;
  }, [task]);
  useLayoutEffect(() => {
    if (wasEditing.current) editButton.current?.focus();
    wasEditing.current = editing;
  }, [editing]);

  /** The row is about to move or go, which would drop a keyboard user back at the top of the page. */
  function passFocusOn() {
    if (!row.current?.querySelector(":focus-visible")) return;
    const neighbour = row.current.nextElementSibling ?? row.current.previousElementSibling;
    (neighbour?.querySelector("input") ?? document.querySelector("input"))?.focus();
  }

  async function toggle() {
    passFocusOn();
    saving.current = true;
    setTicked(!completed);
    try {
      await call(completed ? "reopen_todo" : "complete_todo", { id });
      const undo = () => call(completed ? "complete_todo" : "reopen_todo", { id });
      notify({ text: completed ? "Task reopened" : "Task completed", undo });
    } catch (error) {
      setTicked(undefined);
      notify(failure(error));
    }
    saving.current = false;
  }

  async function remove(event: MouseEvent) {
    // A second click would fail and replace Undo, or hit the task that has moved into this one's place.
    if (removed.current || event.detail > 1) return;
    passFocusOn();
    saving.current = removed.current = true;
    const outcome = await call("delete_todo", { id }).then(() => deleted(id), failure);
    saving.current = false;
    removed.current = !outcome.failed;
    notify(outcome);
  }

  return (
    <li ref={row}>
      {heading && <h2>{heading}</h2>}
      {editing ? (
        <Editor task={task} close={closeEditor} />
      ) : (
        <div className={completed ? "task done" : "task"}>
          <input
            type="checkbox"
            aria-label={title}
            checked={completed}
            onClick={(event) => saving.current && event.preventDefault()}
            onChange={() => saving.current || toggle()}
          />
          <Summary task={task} today={today} />
          <button
            ref={editButton}
            type="button"
            className="quiet icon"
            aria-label={`Edit ${title}`}
            onClick={openEditor}
          >
            <Icon name="edit" />
          </button>
          <button type="button" className="quiet icon" aria-label={`Delete ${title}`} onClick={remove}>
            <Icon name="trash" />
          </button>
        </div>
      )}
    </li>
  );
}

function Summary({ task, today }: { task: Task; today: string }) {
  const { locale } = useHost();
  const { due, priority, list, notes } = task;
  return (
    <div className="summary">
      <p className="title" dir="auto">
        {task.title}
      </p>
      {notes && (
        <p className="notes" dir="auto">
          {notes}
        </p>
      )}
      <p className="facts">
        {due && (
          <time dateTime={due} className={due < today ? "late" : undefined}>
            {dueLabel(due, today, locale)}
          </time>
        )}
        {priority !== "normal" && <span className={`priority ${priority}`}>{priority}</span>}
        {list && <bdi className="list">{list}</bdi>}
      </p>
    </div>
  );
}
