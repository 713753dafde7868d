import { call } from "bothways";
import { useEffect } from "react";
import { Icon } from "./Icon";

export interface Message {
  text: string;
  failed?: boolean;
  /** Goes away by itself. Any other message stays until it is replaced or dismissed. */
  brief?: boolean;
  undo?: () => Promise<unknown>;
}
export type Notify = (message?: Message) => void;

export const failure = (error: unknown): Message => ({ text: (error as Error).message, failed: true });

export const deleted = (id: string): Message => ({
  text: "Task deleted",
  undo: () => call("restore_todo", { id }),
});

export function Notice({ message, notify }: { message?: Message; notify: Notify }) {
  useEffect(() => {
    if (!message?.brief) return;
    const timer = setTimeout(() => notify(), 5000);
    return () => clearTimeout(timer);
  }, [message, notify]);

  const undo = () =>
    message?.undo?.().then(
      () => notify({ text: "Undone", brief: true }),
      (error) => notify({ ...failure(error), undo: message.undo }),
    );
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
          <button type="button" className="quiet icon" aria-label="Dismiss" onClick={() => notify()}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
