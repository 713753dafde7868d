// One document as a Yjs document. apps/notes/document.py describes the layout.
import * as Y from "yjs";
import { type Anchor, anchorAt, locate, type Span } from "./anchors";
import type { ThreadView } from "./tools.gen";

export const MAX_LENGTH = 200_000;
export const MAX_TITLE = 200;
export const TOO_LONG = `A document holds at most ${MAX_LENGTH.toLocaleString("en")} characters.`;

/** The origin of an accept or an undo, which Ctrl+Z takes back like typing. */
const DECISION = Symbol("decision");

type Message = ThreadView["messages"][number];

interface Stored extends Pick<ThreadView, "kind" | "by" | "quote" | "replacement"> {
  at: string;
  anchor: Anchor;
  unique: boolean;
}

export interface Thread extends Stored, Span, Pick<ThreadView, "state" | "text" | "messages"> {
  id: string;
}

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );

/** What the anchor held when it was set. */
export const passageOf = ({ kind, quote, replacement }: Pick<Stored, "kind" | "quote" | "replacement">) =>
  kind === "edit" ? (replacement ?? "") : quote;

/** A paste can hold half an emoji. The server cannot read that, and would refuse every later change. */
const toJson = (value: object) =>
  JSON.stringify(value, (_, each) => (typeof each === "string" ? each.replace(/\p{Cs}/gu, "\ufffd") : each));

const occursOnce = (content: string, passage: string) =>
  passage !== "" && content.split(passage, 3).length === 2;

/** The same replacement without the beginning and the end that stay as they are. */
function difference({ from, to, text }: Thread, replacement: string): Span & { insert: string } {
  const [old, next] = [[...text], [...replacement]];
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) from += old[head++]?.length ?? 0;
  while (tail < most - head && old.at(-1 - tail) === next.at(-1 - tail)) to -= old.at(-++tail)?.length ?? 0;
  return { from, to, insert: next.slice(head, next.length - tail).join("") };
}

export class Note {
  readonly doc = new Y.Doc();
  readonly text = this.doc.getText("text");
  private readonly meta = this.doc.getMap<string>("meta");
  private readonly stored = this.doc.getMap<string>("threads");
  private readonly messages = this.doc.getMap<string>("messages");
  private readonly states = this.doc.getMap<Thread["state"]>("states");
  readonly history = new Y.UndoManager([this.text, this.stored, this.states], {
    trackedOrigins: new Set([DECISION]),
  });

  private known: Thread[] | undefined;

  constructor() {
    this.doc.on("update", () => {
      this.known = undefined;
    });
  }

  get title(): string {
    return this.meta.get("title") ?? "";
  }

  set title(title: string) {
    this.meta.set("title", title.slice(0, MAX_TITLE));
  }

  /** Who moved it to the trash, if it is there. */
  get deletedBy(): string | undefined {
    return this.meta.get("deleted");
  }

  trash(): void {
    this.meta.set("deleted", "person");
  }

  restore(): void {
    this.meta.delete("deleted");
  }

  /** Every thread, in reading order. */
  threads(): Thread[] {
    this.known ??= this.readThreads();
    return this.known;
  }

  private readThreads(): Thread[] {
    const content = this.text.toString();
    const said = new Map<string, Message[]>();
    const messages = [...this.messages.values()].map((json): Message & { thread: string } =>
      JSON.parse(json),
    );
    for (const message of messages.sort(byTime))
      said.set(message.thread, [...(said.get(message.thread) ?? []), message]);
    const threads = [...this.stored].map(([id, json]): Thread => {
      const stored: Stored = JSON.parse(json);
      const { from, to } = this.place(stored, content);
      const state = this.states.get(id) ?? "open";
      return { ...stored, id, from, to, state, text: content.slice(from, to), messages: said.get(id) ?? [] };
    });
    return threads.sort((a, b) => a.from - b.from || byTime(a, b));
  }

  private place(stored: Stored, content: string): Span {
    const span = locate(this.text, content, stored.anchor);
    const passage = passageOf(stored);
    // Cut and paste, or delete and undo, bring the words back as new characters.
    if (!stored.unique || content.slice(span.from, span.to) === passage || !occursOnce(content, passage))
      return span;
    const from = content.indexOf(passage);
    const to = from + passage.length;
    // While some of the passage is still in place, the same words elsewhere are another passage.
    return span.from === span.to || (from <= span.to && span.from <= to) ? { from, to } : span;
  }

  comment(anchor: Anchor, quote: string, text: string): string {
    const id = newId();
    const unique = occursOnce(this.text.toString(), quote);
    const at = new Date().toISOString();
    const thread: Stored = { kind: "comment", by: "person", at, anchor, quote, replacement: null, unique };
    this.doc.transact(() => {
      this.stored.set(id, toJson(thread));
      this.reply(id, text);
    });
    return id;
  }

  reply(thread: string, text: string): void {
    // A reply comes after what it answers, also when this machine's clock is behind the server's.
    const earlier = this.threads()
      .find(({ id }) => id === thread)
      ?.messages.at(-1);
    const at = new Date(Math.max(Date.now(), earlier ? Date.parse(earlier.at) + 1 : 0)).toISOString();
    this.messages.set(newId(), toJson({ thread, by: "person", at, text }));
  }

  setState(id: string, state: Thread["state"]): void {
    this.states.set(id, state);
  }

  /** Accept a suggestion or undo an edit. Returns false if the document would be too long. */
  decide(id: string, state: "accepted" | "undone"): boolean {
    const before = this.threads();
    const thread = before.find((each) => each.id === id);
    if (thread?.state !== "open") return true;
    const { from, to, insert } = difference(
      thread,
      state === "undone" ? thread.quote : (thread.replacement ?? ""),
    );
    const growth = insert.length - (to - from);
    if (growth > 0 && this.text.length + growth > MAX_LENGTH) return false;
    this.history.stopCapturing();
    this.doc.transact(() => {
      this.text.insert(to, insert);
      this.text.delete(from, to - from);
      // Threads on the old words move to the new ones.
      for (const old of before) {
        if ((from <= old.from && old.from < to) || (from < old.to && old.to <= to)) {
          const moved = { from: Math.min(old.from, from), to: Math.max(old.to, to) + growth };
          // One with no words gets none: undoing a deletion must not take any away.
          const edge = old.from === from ? moved.from : moved.to;
          this.move(old.id, old.from === old.to ? { from: edge, to: edge } : moved);
        }
      }
      this.states.set(id, state);
    }, DECISION);
    this.history.stopCapturing();
    return true;
  }

  private move(id: string, span: Span): void {
    const stored: Stored = JSON.parse(this.stored.get(id) as string);
    this.stored.set(id, toJson({ ...stored, anchor: anchorAt(this.text, span) }));
  }
}

const byTime = (a: { at: string }, b: { at: string }) => Date.parse(a.at) - Date.parse(b.at);
