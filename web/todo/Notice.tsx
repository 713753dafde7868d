import { call, type ToolError } from "bothways";
import { useEffect, useLayoutEffect, useRef } from "react";
import { focusRow, focusWhenShown, rowOf, scrollingForKeyboard } from "./focus";
import { Icon } from "./Icon";
import type { TaskPage } from "./types";

export interface Message {
  text: string;
  failed?: boolean;
  /** Goes away by itself. Any other message stays until it is replaced or dismissed. */
  brief?: boolean;
  undo?: () => Promise<TaskPage>;
  show?: () => void;
}
export type Notify = (message?: Message) => void;

export const failure = (error: unknown): Message => ({
  text: (error as ToolError).displayMessage,
  failed: true,
});

/** The server names a missing task by its id, which tells a person nothing. */
export const taskFailure = (error: unknown): Message =>
  (error as ToolError).code === "not_found"
    ? { text: "That task was deleted, or is no longer shared with you.", failed: true }
    : failure(error);

export const deleted = (id: string): Message => ({
  text: "Task deleted",
  undo: () => call("restore_todo", { id }),
});

export function Notice({ message, notify }: { message?: Message; notify: Notify }) {
  const undoing = useRef(false);
  useEffect(() => {
    if (!message?.brief) return;
    const timer = setTimeout(() => document.querySelector(".notice :focus") || notify(), 5000);
    return () => clearTimeout(timer);
  }, [message, notify]);
  // The page's scroll padding keeps the notice's place clear.
  useLayoutEffect(() => {
    if (message) document.querySelector(".tasks :focus-visible")?.scrollIntoView({ block: "nearest" });
  }, [message]);

  async function undo() {
    if (undoing.current || !message?.undo) return;
    const scrolling = scrollingForKeyboard();
    undoing.current = true;
    try {
      const [id] = (await message.undo()).changed_ids;
      notify({ text: "Undone", brief: true });
      focusWhenShown(() => rowOf(id), scrolling);
    } catch (error) {
      notify({ ...taskFailure(error), undo: message.undo });
    }
    undoing.current = false;
  }

  function dismiss() {
    focusRow(null, scrollingForKeyboard());
    notify();
  }

  return (
    <div className="notice" role="status">
      {message && (
        <div className={message.failed ? "failed" : undefined}>
          <span>{message.text}</span>
          {message.undo && (
            <button type="button" className="link" aria-keyshortcuts="u" onClick={undo}>
              Undo
            </button>
          )}
          {message.show && (
            <button type="button" className="link" aria-keyshortcuts="s" onClick={message.show}>
              Show
            </button>
          )}
          <button type="button" className="quiet icon" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
