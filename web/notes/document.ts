// One document as a Yjs document. apps/notes/document.py describes the layout.
import * as Y from "yjs";
import { type Anchor, anchorAt, locate, type Span } from "./anchors";
import { type Deletion, deleteInsertions, replace } from "./decisions";
import { growthOf, type Merge, merge, type Replacement } from "./difference";
import { follow } from "./following";
import type { ThreadView } from "./tools.gen";

export const MAX_LENGTH = 200_000;
export const MAX_TITLE = 200;
export const TOO_LONG = `A document holds at most ${MAX_LENGTH.toLocaleString("en")} characters.`;

/** The origin of an accept or an undo, which Ctrl+Z takes back like typing. */
const DECISION = Symbol("decision");
/** The origin of a move to the trash, the one change that is no writing. */
export const TRASHING = Symbol("trashing");

type Message = ThreadView["messages"][number];

interface Stored extends Pick<ThreadView, "kind" | "by" | "quote" | "replacement"> {
  at: string;
  anchor: Anchor;
  unique: boolean;
  deletions?: Deletion[];
  edges?: Record<string, [number | null, number | null]>;
}

interface Unplaced extends Stored, Pick<ThreadView, "state" | "messages"> {
  id: string;
}

export interface Thread extends Unplaced, Span, Pick<ThreadView, "text"> {}

/** An accept or an undo, with the Yjs clients of the text that it inserted. Its key is "THREAD/ID". */
interface Decision {
  state: "accepted" | "undone";
  clients: number[];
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

/** What accepting a suggestion, or undoing an edit, would do to its passage as it reads now. */
export function planFor(thread: Thread): Merge {
  const { kind, quote, replacement, text, from } = thread;
  const target = kind === "edit" ? quote : (replacement ?? "");
  // With its passage gone, a suggestion's changed words alone would make no sense.
  if (kind === "suggestion" && !text) return { ...merge("", target, "", from), overwritten: [""] };
  return merge(passageOf(thread), target, text, from);
}

export class Note {
  readonly doc = new Y.Doc();
  readonly text = this.doc.getText("text");
  private readonly meta = this.doc.getMap<string>("meta");
  private readonly stored = this.doc.getMap<string>("threads");
  private readonly messages = this.doc.getMap<string>("messages");
  private readonly states = this.doc.getMap<Thread["state"]>("states");
  private readonly decisions = this.doc.getMap<string>("decisions");
  readonly history = new Y.UndoManager([this.text, this.stored, this.states, this.decisions], {
    trackedOrigins: new Set([DECISION]),
  });

  // Typing keeps the parsed threads, and only those that are asked for are located again.
  private parsed: Unplaced[] | undefined;
  private readonly placed = new Map<string, Thread>();

  constructor() {
    this.text.observe(() => this.placed.clear());
    for (const map of [this.stored, this.messages, this.states]) {
      map.observe(() => {
        this.parsed = undefined;
        this.placed.clear();
      });
    }
    this.history.on("stack-item-popped", () => this.anchorRestored());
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
    this.doc.transact(() => this.meta.set("deleted", "person"), TRASHING);
  }

  restore(): void {
    this.meta.delete("deleted");
  }

  get threadCount(): number {
    return this.stored.size;
  }

  /** The threads that pass `wanted`, in reading order. */
  threads(wanted: (thread: Unplaced) => boolean = () => true): Thread[] {
    this.parsed ??= this.parseThreads();
    let content: string | undefined;
    const threads = this.parsed.filter(wanted).map((each) => {
      const known = this.placed.get(each.id);
      if (known) return known;
      content ??= this.text.toString();
      const span = this.place(each, content);
      const thread = { ...each, ...span, text: content.slice(span.from, span.to) };
      this.placed.set(each.id, thread);
      return thread;
    });
    return threads.sort((a, b) => a.from - b.from || byTime(a, b));
  }

  private parseThreads(): Unplaced[] {
    const said = new Map<string, Message[]>();
    const messages = [...this.messages.values()].map((json): Message & { thread: string } =>
      JSON.parse(json),
    );
    for (const message of messages.sort(byTime))
      said.set(message.thread, [...(said.get(message.thread) ?? []), message]);
    return [...this.stored].map(([id, json]) => ({
      ...(JSON.parse(json) as Stored),
      id,
      state: this.states.get(id) ?? "open",
      messages: said.get(id) ?? [],
    }));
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

  comment(id: string, anchor: Anchor, quote: string, text: string): void {
    const unique = occursOnce(this.text.toString(), quote);
    const at = new Date().toISOString();
    const thread: Stored = { kind: "comment", by: "person", at, anchor, quote, replacement: null, unique };
    this.doc.transact(() => {
      this.stored.set(id, toJson(thread));
      this.reply(id, text);
    });
  }

  /** Add a message. A resolved thread opens again. */
  reply(thread: string, text: string): void {
    // A reply comes after what it answers, also when this machine's clock is behind the server's.
    const earlier = this.threads(({ id }) => id === thread)[0]?.messages.at(-1);
    const at = new Date(Math.max(Date.now(), earlier ? Date.parse(earlier.at) + 1 : 0)).toISOString();
    this.messages.set(newId(), toJson({ thread, by: "person", at, text }));
    if (this.states.get(thread) === "resolved") this.setState(thread, "open");
  }

  setState(id: string, state: Thread["state"]): void {
    this.states.set(id, state);
  }

  /** Accept a suggestion or undo an edit. Returns false if the document would be too long. */
  decide(id: string, state: Decision["state"]): boolean {
    const before = this.threads();
    const thread = before.find((each) => each.id === id);
    if (thread?.state !== "open") return true;
    const { replacements } = planFor(thread);
    const growth = growthOf(replacements);
    if (growth > 0 && this.text.length + growth > MAX_LENGTH) return false;
    const old = this.text.toString();
    const touches = ({ from, to }: Span) => from <= thread.to && thread.from <= to;
    // A thread whose words this edit deleted may have been found again at their twin, which is not its place.
    const nearby = before
      .map((each) =>
        thread.edges?.[each.id] && !touches(each)
          ? { ...each, ...locate(this.text, old, each.anchor) }
          : each,
      )
      .filter((each) => each.id !== id && touches(each));
    this.history.stopCapturing();
    this.doc.transact(() => {
      const clients = replace(this.text, thread, replacements);
      const content = this.text.toString();
      const asBefore = content.slice(thread.from, thread.to + growth) === thread.quote;
      for (const each of nearby) {
        const edges = asBefore ? thread.edges?.[each.id] : undefined;
        const span = edges
          ? putBack(each, edges, thread, growth)
          : followed(each, old, content, replacements);
        // One that has no words left stays on the deleted ones.
        if (edges || span.from < span.to) this.move(each, span, content);
        if (edges) this.dropStrayDeletions(each, span, content);
      }
      if (thread.to + growth > thread.from)
        this.move(thread, { from: thread.from, to: thread.to + growth }, content);
      this.states.set(id, state);
      this.decisions.set(`${id}/${newId()}`, toJson({ state, clients } satisfies Decision));
    }, DECISION);
    this.history.stopCapturing();
    return true;
  }

  /** After a merge: where two browsers decided on one thread, keep the text of one, the same everywhere. */
  settleDecisions(): void {
    const first = new Map<string, Decision>();
    this.doc.transact(() => {
      for (const key of [...this.decisions.keys()].sort()) {
        const [id = ""] = key.split("/");
        const decision: Decision = JSON.parse(this.decisions.get(key) as string);
        const kept = first.get(id);
        if (kept) {
          deleteInsertions(
            this.text,
            decision.clients.filter((client) => !kept.clients.includes(client)),
          );
          this.decisions.delete(key);
        } else {
          first.set(id, decision);
          // The text has changed, even if the thread was rejected or withdrawn elsewhere meanwhile.
          if (this.states.get(id) !== decision.state) this.states.set(id, decision.state);
        }
      }
    });
  }

  /** Ctrl+Z brings deleted words back as new characters, so the threads on them have to move to those. */
  private anchorRestored(): void {
    const content = this.text.toString();
    this.doc.transact(() => {
      for (const each of this.parseThreads())
        this.move(each, locate(this.text, content, each.anchor, true), content);
    });
  }

  /** Deleted words that an undo has left outside their edit's passage no longer tell where they belong. */
  private dropStrayDeletions({ id, deletions = [] }: Thread, span: Span, content: string): void {
    const inside = deletions.filter(({ first }) => {
      const { from } = locate(this.text, content, { first, last: first });
      return span.from <= from && from <= span.to;
    });
    if (inside.length < deletions.length) this.update(id, { deletions: inside });
  }

  /** Anchor a thread at a span, unless it is there. */
  private move({ id, anchor }: Unplaced, span: Span, content: string): void {
    const now = locate(this.text, content, anchor);
    if (now.from !== span.from || now.to !== span.to) this.update(id, { anchor: anchorAt(this.text, span) });
  }

  private update(id: string, changes: Partial<Stored>): void {
    this.stored.set(id, toJson({ ...JSON.parse(this.stored.get(id) as string), ...changes }));
  }
}

/** Where a thread was before an edit, given where in the edit's quote it began and ended. */
function putBack(
  thread: Span,
  [start, end]: [number | null, number | null],
  edit: Span,
  growth: number,
): Span {
  const edge = (now: number, offset: number | null, otherwise: number) => {
    if (now < edit.from) return now;
    return now > edit.to ? now + growth : edit.from + (offset ?? otherwise);
  };
  const to = edge(thread.to, end, edit.to + growth - edit.from);
  return { from: Math.min(edge(thread.from, start, 0), to), to };
}

/** A thread moves to the words that replace its own, and takes back those of its own that an undo restores. */
function followed(thread: Thread, old: string, content: string, replacements: Replacement[]): Span {
  const span = follow(thread, { old, next: content, replacements });
  const passage = passageOf(thread);
  if (!passage || content.slice(span.from, span.to) === passage) return span;
  const added = replacements.filter(({ from, to }) => from <= thread.to && thread.from <= to);
  const reach = Math.max(0, ...added.map(({ insert }) => insert.length));
  const start = Math.max(0, span.from - (span.from === span.to ? 0 : reach));
  const index = content.slice(start, span.to + reach).indexOf(passage);
  const found = { from: start + index, to: start + index + passage.length };
  const overlaps = span.from === span.to || (found.from < span.to && span.from < found.to);
  return index >= 0 && reach > 0 && overlaps ? found : span;
}

const byTime = (a: { at: string }, b: { at: string }) => Date.parse(a.at) - Date.parse(b.at);
