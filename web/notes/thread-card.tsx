import { useState } from "react";
import { Composer, Excerpt, labelOf, ThreadBody } from "./card";
import { type Note, passageOf, type Thread } from "./document";

interface Props {
  note: Note;
  thread: Thread;
  active: boolean;
  locked: boolean;
  onActivate(): void;
  /** The card's buttons are about to go, so focus needs somewhere else to be. */
  onDone(): void;
  onTooLong(): void;
}

type Choice = [label: string, state: Thread["state"]];

function choicesFor({ kind, state }: Thread, changed: boolean): Choice[] {
  const anyway = changed ? " anyway" : "";
  if (state === "accepted" || state === "undone") return [];
  if (state !== "open") return [["Reopen", "open"]];
  if (kind === "comment") return [["Resolve", "resolved"]];
  if (kind === "suggestion")
    return [
      [`Accept${anyway}`, "accepted"],
      ["Reject", "rejected"],
    ];
  return [
    [`Undo${anyway}`, "undone"],
    ["Keep", "kept"],
  ];
}

function Warning({ thread: { kind, text } }: { thread: Thread }) {
  if (!text) return <p className="muted">Its text was deleted.</p>;
  if (kind === "comment") return null;
  return (
    <>
      <p className="muted">The text has changed since. This would replace:</p>
      <Excerpt text={text} />
    </>
  );
}

export function ThreadCard({ note, thread, active, locked, onActivate, onDone, onTooLong }: Props) {
  const [replying, setReplying] = useState(false);
  const open = thread.state === "open";
  const changed = thread.text !== passageOf(thread);

  function choose(state: Thread["state"]) {
    if (state !== "accepted" && state !== "undone") note.setState(thread.id, state);
    else if (!note.decide(thread.id, state)) onTooLong();
    onDone();
  }

  function reply(text?: string) {
    if (text) note.reply(thread.id, text);
    setReplying(false);
    onDone();
  }

  return (
    <article
      className={active ? "card active" : "card"}
      aria-label={labelOf(thread)}
      data-from={thread.from}
      // After the press, not during it: the card may move, and would slip out from under the pointer.
      onClick={onActivate}
      onKeyUp={onActivate}
    >
      <ThreadBody thread={thread} />
      {open && changed && <Warning thread={thread} />}
      {replying && <Composer label="Reply" onSend={reply} onCancel={() => reply()} />}
      {!replying && !locked && (
        <div className="actions">
          {choicesFor(thread, changed).map(([label, state]) => (
            <button key={state} type="button" onClick={() => choose(state)}>
              {label}
            </button>
          ))}
          {open && (
            <button type="button" className="quiet" onClick={() => setReplying(true)}>
              Reply
            </button>
          )}
        </div>
      )}
    </article>
  );
}
