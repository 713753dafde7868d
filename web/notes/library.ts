// One account's documents in this browser, kept in step with the server.
import { call, onChange, ToolError } from "bothways";
import * as Y from "yjs";
import { type Note, newId } from "./document";
import { Journal } from "./journal";
import { Replica } from "./replica";
import { changeEntry, type Entry, entriesOf, removeCopy } from "./shelf";
import type { Version } from "./tools.gen";

/** The longest that typing waits before it is sent. */
const SEND_AFTER = 700;
const LONGEST_RETRY = 10_000;

const summary = (note: Note) => ({ title: note.title, trashed: note.deletedBy !== undefined });

export class Library {
  entries = new Map<string, Entry>();
  connection: "connecting" | "online" | "offline" = "connecting";
  /** Why the server refused a document's changes, by its id. */
  readonly refusals = new Map<string, string>();
  storageFailed = false;

  private readonly replicas = new Map<string, Replica>();
  private readonly listeners = new Set<() => void>();
  private readonly waiting: (() => void)[] = [];
  private running = false;
  private sendNext = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private stopListening: (() => void) | undefined;

  private readonly journal: Journal;

  constructor(private readonly user: string) {
    this.journal = new Journal(user);
  }

  async start(): Promise<void> {
    await this.recover();
    await this.readShelf();
    this.stopListening = onChange(() => this.sync());
    addEventListener("storage", () => this.sync());
    this.sync();
  }

  stop(): void {
    this.stopListening?.();
    this.stopListening = undefined;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** Whether the server has yet to get some of this browser's changes to a document. */
  isAhead(id: string): boolean {
    return !!this.entries.get(id)?.unsent || this.journal.has(id);
  }

  /** Load a document. Pair it with `release`. */
  acquire(id: string): Replica {
    const replica: Replica =
      this.replicas.get(id) ?? new Replica(this.user, id, (update) => this.edited(replica, update));
    this.replicas.set(id, replica);
    replica.users++;
    return replica;
  }

  release(replica: Replica): void {
    if (--replica.users > 0) return;
    this.replicas.delete(replica.id);
    replica.close();
  }

  async use<Result>(id: string, work: (replica: Replica) => Result): Promise<Awaited<Result>> {
    const replica = this.acquire(id);
    try {
      await replica.loaded;
      return await work(replica);
    } finally {
      this.release(replica);
    }
  }

  async create(title: string, text: string): Promise<string> {
    const id = newId();
    await this.use(id, ({ note }) => {
      note.doc.transact(() => {
        note.title = title;
        note.text.insert(0, text);
      });
      return this.change(id, () => ({})); // queued behind the edit's own entry
    });
    return id;
  }

  /** Delete a document in the trash for good. The server has to be reachable. */
  async erase(id: string): Promise<void> {
    await this.sync({ send: true });
    const { documents } = await call("list_versions");
    // One that the server refused, say for being past the account's limit, exists only here.
    if (documents.some((each) => each.id === id)) await call("erase_document", { id });
    else await removeCopy(this.user, id);
    await this.sync();
  }

  /**
   * Fetch what has changed on the server, and resolve when that has been tried. Only the timer asks to
   * `send` too: each push is itself reported as a change, and would start the next as fast as keys come.
   */
  sync({ send = false } = {}): Promise<void> {
    this.sendNext ||= send;
    const done = new Promise<void>((resolve) => this.waiting.push(resolve));
    if (!this.running) this.run();
    return done;
  }

  /** Take in what a page left as it closed: this one before a reload, or another tab. */
  private async recover(): Promise<void> {
    await this.journal.recover((id, update) =>
      this.use(id, (replica) => {
        Y.applyUpdate(replica.note.doc, update);
        // The update itself may have been stored, and only its mark in the index lost.
        return Promise.all([this.edited(replica, update), replica.flush()]);
      }),
    );
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting.length > 0) {
      const waiting = this.waiting.splice(0);
      const send = this.sendNext || this.failures > 0;
      this.sendNext = false;
      try {
        if (this.stopListening) await this.syncOnce(send);
        this.failures = 0;
      } catch (error) {
        if (error instanceof ToolError) this.connection = "offline";
        else this.failedToStore(error);
        this.sendAfter(Math.min(1000 * 2 ** this.failures++, LONGEST_RETRY));
      }
      this.notify();
      for (const resolve of waiting) resolve();
    }
    this.running = false;
  }

  private async syncOnce(send: boolean): Promise<void> {
    await this.recover();
    const { documents } = await call("list_versions");
    await this.readShelf();
    for (const remote of documents) await this.list(remote);
    this.connection = "online";
    this.notify();
    const versions = new Map(documents.map(({ id, version }) => [id, version]));
    const urgent = ({ id, unsent }: Entry) => this.replicas.has(id) || unsent !== "";
    const behind = [...this.entries.values()].filter(
      ({ id, unsent, version }) =>
        unsent || (this.replicas.get(id) ?? { version }).version !== versions.get(id),
    );
    for (const entry of behind.filter(urgent)) await this.exchange(entry, send);
    // The rest is fetched for offline use, and gives way to typing after each document.
    for (const entry of behind.filter((each) => !urgent(each))) {
      await this.exchange(entry, send);
      if (this.waiting.length > 0) return;
    }
  }

  /** Bring the list up to date with a document on the server, before its text is fetched. */
  private async list({ id, status, version, title, updated_ms: updated }: Version): Promise<void> {
    const entry = this.entries.get(id);
    if (status === "erased") {
      this.journal.mark(id)();
      if (this.entries.delete(id)) await removeCopy(this.user, id);
    } else if (!entry || (entry.version !== version && entry.updated !== updated)) {
      await this.change(id, ({ unsent }) =>
        unsent ? {} : { title, updated, trashed: status === "trashed" },
      );
    }
  }

  private async exchange({ id, unsent }: Entry, send: boolean): Promise<void> {
    try {
      await this.use(id, async (replica) => {
        const forget = this.journal.mark(id);
        const { version, ahead } = await replica.exchange(send);
        if (!ahead) forget();
        await this.change(id, (old) => {
          const left = old.unsent === unsent ? "" : old.unsent;
          return { ...summary(replica.note), version, unsent: ahead ? old.unsent || newId() : left };
        });
        if (!ahead) this.refusals.delete(id);
        else if (!this.refusals.has(id)) this.sendAfter(SEND_AFTER);
      });
    } catch (error) {
      // One document's trouble must not hold the others back.
      if (!(error instanceof ToolError && ["invalid_input", "not_found"].includes(error.code))) throw error;
      this.refusals.set(id, error.message);
    }
  }

  private async edited({ id, note }: Replica, update: Uint8Array): Promise<void> {
    this.journal.add(id, update);
    this.notify(); // the page must not go on saying “Saved” until the index has been written
    this.sendAfter(SEND_AFTER);
    const changes = { ...summary(note), updated: Date.now(), unsent: newId() };
    await this.change(id, () => changes).catch((error) => this.failedToStore(error));
  }

  private sendAfter(delay: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.sync({ send: true });
    }, delay);
  }

  private async change(id: string, change: (old: Entry) => Partial<Entry>): Promise<void> {
    const entry = await changeEntry(this.user, id, change);
    this.entries.set(id, entry);
    this.notify();
  }

  private async readShelf(): Promise<void> {
    this.entries = new Map((await entriesOf(this.user)).map((entry) => [entry.id, entry]));
  }

  private failedToStore(error: unknown): void {
    console.error(error);
    this.storageFailed = true;
    this.notify();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
