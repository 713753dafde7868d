// A document's copy in this browser, and its exchange with the server's.
import { call } from "bothways";
import { fetchUpdates, IndexeddbPersistence } from "y-indexeddb";
import * as Y from "yjs";
import { endOfComposition } from "./composition";
import { Note } from "./document";
import { databaseOf } from "./shelf";

const SERVER = Symbol("server");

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

export class Replica {
  readonly note = new Note();
  readonly loaded: Promise<unknown>;
  /** The server's version that this tab has merged. Undefined while it has edits to send. */
  version: string | undefined;
  /** How many parts of the page are using it. */
  users = 0;
  private readonly store: IndexeddbPersistence;
  private edits = 0;

  constructor(
    user: string,
    readonly id: string,
    onEdit: (update: Uint8Array) => void,
  ) {
    this.store = new IndexeddbPersistence(databaseOf(user, id), this.note.doc);
    this.loaded = this.store.whenSynced;
    this.note.doc.on("update", (update, origin) => {
      if (origin === SERVER || origin === this.store) return;
      this.edits++;
      this.version = undefined;
      onEdit(update);
    });
  }

  /** Resolves once the edits so far are in IndexedDB, having merged those of other tabs. */
  async flush(): Promise<void> {
    await fetchUpdates(this.store);
  }

  /** Fetch what this copy lacks and, if asked, send what the server lacks. If not, it may stay `ahead`. */
  async exchange(send: boolean): Promise<{ version: string; ahead: boolean }> {
    const { id, edits } = this;
    const { doc } = this.note;
    const vector = () => encode(Y.encodeStateVector(doc));
    await this.flush();
    let reply = await call("pull_changes", { id, vector: vector() });
    const pulled = decode(reply.update);
    await this.merge(pulled);
    // Asking the two copies, not a flag, also repairs a server that was restored from a backup.
    const theirs = Y.createSnapshot(Y.decodeUpdate(pulled).ds, Y.decodeStateVector(decode(reply.vector)));
    if (!Y.equalSnapshots(theirs, Y.snapshot(doc))) {
      if (!send) return { version: reply.version, ahead: true };
      const update = encode(changesSince(doc, decode(reply.vector)));
      reply = await call("push_changes", { id, update, vector: vector() });
      await this.merge(decode(reply.update));
    }
    if (edits === this.edits) this.version = reply.version;
    return { version: reply.version, ahead: false };
  }

  private async merge(update: Uint8Array): Promise<void> {
    if (Y.decodeUpdate(update).structs.length > 0) await endOfComposition();
    Y.applyUpdate(this.note.doc, update, SERVER);
  }

  close(): void {
    this.note.doc.destroy();
  }
}
