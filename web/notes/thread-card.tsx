import type { MouseEvent, ReactNode } from "react";
import { Excerpt, labelOf, ThreadBody } from "./card";
import { type Note, passageOf, planFor, type Thread } from "./document";

interface Props {
  note: Note;
  thread: Thread;
  active: boolean;
  locked: boolean;
  /** The reply that is being written. */
  composer: ReactNode;
  onReply(): void;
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

function Warning({ thread, overwritten }: { thread: Thread; overwritten: string[] }) {
  if (!thread.text && passageOf(thread)) return <p className="muted">Its text was deleted.</p>;
  if (overwritten.length === 0) return null;
  if (!overwritten.join("")) return <p className="muted">Words that it changes were deleted since.</p>;
  return (
    <>
      <p className="muted">The text has changed since. This would replace:</p>
      <Excerpt text={overwritten.filter(Boolean).join(" … ")} />
    </>
  );
}

/** A card renders with every key, and comparing long passages takes time. */
const conflicts = new Map<string, { text: string; overwritten: string[] }>();

/** The words, changed since the thread began, that deciding on it would replace. */
function overwrittenBy(thread: Thread): string[] {
  const { id, kind, state, text } = thread;
  if (kind === "comment" || state !== "open" || text === passageOf(thread)) return [];
  if (conflicts.get(id)?.text !== text) conflicts.set(id, { text, overwritten: planFor(thread).overwritten });
  return conflicts.get(id)?.overwritten ?? [];
}

export function ThreadCard(props: Props) {
  const { note, thread, active, locked, composer, onReply, onActivate, onDone, onTooLong } = props;
  const open = thread.state === "open";
  const overwritten = overwrittenBy(thread);

  function choose(event: MouseEvent, state: Thread["state"]) {
    event.stopPropagation(); // a card that is leaving does not lead to its passage
    if (state !== "accepted" && state !== "undone") note.setState(thread.id, state);
    else if (!note.decide(thread.id, state)) onTooLong();
    onDone();
  }

  return (
    <article
      className={active ? "card active" : "card"}
      aria-label={labelOf(thread)}
      data-from={thread.from}
      // After the press, not during it: the card may move, and would slip out from under the pointer.
      onClick={({ detail }) => detail < 2 && onActivate()}
      onKeyUp={() => active || onActivate()}
    >
      <ThreadBody thread={thread} />
      {open && <Warning thread={thread} overwritten={overwritten} />}
      {composer}
      {!composer && !locked && (
        <div className="actions">
          {choicesFor(thread, overwritten.length > 0).map(([label, state]) => (
            <button key={state} type="button" onClick={(event) => choose(event, state)}>
              {label}
            </button>
          ))}
          {open && (
            <button type="button" className="quiet" onClick={onReply}>
              Reply
            </button>
          )}
        </div>
      )}
    </article>
  );
}
