// The parts of a thread's card that the editor and the widget share.
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { difference } from "./difference";
import type { ThreadView } from "./tools.gen";
import "./card.css";

type Shown = Pick<ThreadView, "kind" | "by" | "state" | "quote" | "replacement" | "messages">;

const NAMES = { agent: "Agent", person: "You" };
const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const labelOf = ({ by, kind }: Shown) => `${by === "agent" ? "Agent’s" : "Your"} ${kind}`;

const clip = (text: string) => (text.length > 120 ? `${[...text].slice(0, 120).join("")}…` : text);

export function Excerpt({ text }: { text: string }) {
  return <blockquote>{clip(text)}</blockquote>;
}

/** The old and the new text, each with its changed words marked. */
function marked(old: string, next: string): [ReactNode[], ReactNode[]] {
  const [before, after]: [ReactNode[], ReactNode[]] = [[], []];
  let done = 0;
  for (const { from, to, insert } of difference(old, next)) {
    before.push(old.slice(done, from), from < to && <del>{old.slice(from, to)}</del>);
    after.push(old.slice(done, from), insert && <ins>{insert}</ins>);
    done = to;
  }
  return [
    [...before, old.slice(done)],
    [...after, old.slice(done)],
  ];
}

function Change({ quote, replacement }: Shown) {
  const [before, after] = useMemo(
    () => marked(quote.trim(), replacement?.trim() ?? ""),
    [quote, replacement],
  );
  const change = (
    <div className="change">
      {quote && (
        <p className="muted">
          <span className="visually-hidden">Old text: </span>
          {quote.trim() ? before : "(blank)"}
        </p>
      )}
      {replacement && (
        <p className="new">
          <span className="visually-hidden">New text: </span>
          {replacement.trim() ? after : "(blank)"}
        </p>
      )}
    </div>
  );
  if (quote.length + (replacement?.length ?? 0) < 400) return change;
  return (
    <details>
      <summary>Show the change</summary>
      {change}
    </details>
  );
}

export function ThreadBody({ thread }: { thread: Shown }) {
  return (
    <>
      <p className="byline">
        <span className={thread.by}>{labelOf(thread)}</span>
        {thread.state !== "open" && <span className="muted">{thread.state}</span>}
      </p>
      {thread.kind === "comment" ? <Excerpt text={thread.quote} /> : <Change {...thread} />}
      {thread.messages.map(({ by, at, text }, index) => (
        <div key={`${at} ${text}`} className="message">
          {(index > 0 || by !== thread.by) && (
            <p className="byline">
              <span className={by}>{NAMES[by]}</span>
              <time dateTime={at}>{TIME.format(new Date(at))}</time>
            </p>
          )}
          <p dir="auto">{text}</p>
        </div>
      ))}
    </>
  );
}

interface ComposerProps {
  label: string;
  text: string;
  /** False for a draft from earlier, which must not take the focus. */
  focused: boolean;
  busy?: boolean;
  onChange(text: string): void;
  onSend(text: string): void;
  onCancel(): void;
}

/** Not a form: some chat hosts never let one submit. */
export function Composer({ label, text, focused, busy, onChange, onSend, onCancel }: ComposerProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (focused) field.current?.focus({ preventScroll: true });
  }, [focused]);
  const send = () => text.trim() && !busy && onSend(text.trim());
  function onKeyDown(event: KeyboardEvent) {
    if (event.keyCode === 229) return; // the key is for an input method
    if (event.key === "Escape") onCancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send();
  }
  return (
    <>
      <textarea
        ref={field}
        aria-label={label}
        rows={2}
        maxLength={5000}
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div className="actions">
        <button type="button" className="primary" disabled={!text.trim() || busy} onClick={send}>
          Send
        </button>
        <button type="button" className="quiet" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </>
  );
}
