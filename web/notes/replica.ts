// A document's copy in this browser, and its exchange with the server's.
import { fetchUpdates, IndexeddbPersistence } from "y-indexeddb";
import * as Y from "yjs";
import { endOfComposition } from "./composition";
import { Note } from "./document";
import type { Ask } from "./server";
import { databaseOf } from "./shelf";

const SERVER = Symbol("server");
/** More typing than this, in bytes, is sent by comparing the two copies, which leaves deleted text out. */
const LONGEST_APPEND = 20_000;

export const encode = (bytes: Uint8Array) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
export const decode = (base64: string) =>
  Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** What a copy with this state vector lacks, without the deleted text that is only kept for undo. */
function changesSince(doc: Y.Doc, vector: Uint8Array): Uint8Array {
  const collected = new Y.Doc();
  Y.applyUpdate(collected, Y.encodeStateAsUpdate(doc));
  return Y.encodeStateAsUpdate(collected, vector);
}

interface Outcome {
  version: string;
  /** The server lacks some of this copy. */
  ahead: boolean;
}

export class Replica {
  readonly note = new Note();
  readonly loaded: Promise<unknown>;
  /** The server's version that this tab has merged. Undefined while it has edits to send. */
  version: string | undefined;
  /** How many parts of the page are using it. */
  users = 0;
  private readonly store: IndexeddbPersistence;
  private edits = 0;
  /** This copy is exactly the server's version `base` and the updates `sinceBase`. Undefined: not known. */
  private base: string | undefined;
  private sinceBase: Uint8Array[] = [];

  constructor(
    user: string,
    readonly id: string,
    onEdit: (update: Uint8Array, origin: unknown) => void,
  ) {
    this.store = new IndexeddbPersistence(databaseOf(user, id), this.note.doc);
    this.loaded = this.store.whenSynced;
    this.note.doc.on("update", (update, origin) => {
      if (origin === SERVER) return;
      this.sinceBase.push(update);
      if (origin === this.store) return;
      this.edits++;
      this.version = undefined;
      onEdit(update, origin);
    });
  }

  /** Resolves once the edits so far are in IndexedDB, having merged those of other tabs. */
  async flush(): Promise<void> {
    await fetchUpdates(this.store);
  }

  /**
   * Fetch what this copy lacks and, if asked, send what the server lacks. If not, it may stay `ahead`.
   * `listed` is the version that the server has just said it has.
   */
  async exchange(ask: Ask, listed: string | undefined, send: boolean): Promise<Outcome> {
    const { edits, base } = this;
    await this.flush();
    this.base = undefined; // until the server's answer has arrived
    const appended = base && base === listed ? await this.append(ask, base, send) : undefined;
    const outcome = appended ?? (await this.compare(ask, send));
    if (appended || !outcome.ahead) this.base = outcome.version;
    if (!outcome.ahead && edits === this.edits) this.version = outcome.version;
    return outcome;
  }

  /** While nobody else writes, only the typing travels. Undefined: the copies have to be compared. */
  private async append(ask: Ask, base: string, send: boolean): Promise<Outcome | undefined> {
    const { id, sinceBase } = this;
    if (sinceBase.length === 0 || !send) return { version: base, ahead: sinceBase.length > 0 };
    if (sinceBase.reduce((sum, { length }) => sum + length, 0) > LONGEST_APPEND) return undefined;
    const update = encode(Y.mergeUpdates(sinceBase.splice(0)));
    const { version } = await ask("append_changes", { id, update, version: base });
    return version ? { version, ahead: false } : undefined;
  }

  private async compare(ask: Ask, send: boolean): Promise<Outcome> {
    const { id } = this;
    const { doc } = this.note;
    const vector = () => encode(Y.encodeStateVector(doc));
    let reply = await ask("pull_changes", { id, vector: vector() });
    const pulled = decode(reply.update);
    await this.merge(pulled);
    this.sinceBase = [];
    // Asking the two copies, not a flag, also repairs a server that was restored from a backup.
    const theirs = Y.createSnapshot(Y.decodeUpdate(pulled).ds, Y.decodeStateVector(decode(reply.vector)));
    if (!Y.equalSnapshots(theirs, Y.snapshot(doc))) {
      if (!send) return { version: reply.version, ahead: true };
      const update = encode(changesSince(doc, decode(reply.vector)));
      reply = await ask("push_changes", { id, update, vector: vector() });
      await this.merge(decode(reply.update));
    }
    return { version: reply.version, ahead: false };
  }

  private async merge(update: Uint8Array): Promise<void> {
    if (Y.decodeUpdate(update).structs.length > 0) await endOfComposition();
    Y.applyUpdate(this.note.doc, update, SERVER);
    this.note.settleDecisions();
  }

  close(): void {
    this.note.doc.destroy();
  }
}
