// A document's copy in this browser, and its exchange with the server's.
import { call } from "bothways";
import { fetchUpdates, IndexeddbPersistence } from "y-indexeddb";
import * as Y from "yjs";
import { Note } from "./document";
import { databaseOf } from "./shelf";

const SERVER = Symbol("server");

const encode = (bytes: Uint8Array) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const decode = (base64: string) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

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
    onEdit: () => void,
  ) {
    this.store = new IndexeddbPersistence(databaseOf(user, id), this.note.doc);
    this.loaded = this.store.whenSynced;
    this.note.doc.on("update", (_, origin) => {
      if (origin === SERVER || origin === this.store) return;
      this.edits++;
      this.version = undefined;
      onEdit();
    });
  }

  /** Fetch what this copy lacks and send what the server lacks. Resolves to the server's version. */
  async exchange(): Promise<string> {
    const { id, edits } = this;
    const { doc } = this.note;
    const vector = () => encode(Y.encodeStateVector(doc));
    await fetchUpdates(this.store); // what other tabs typed
    let reply = await call("pull_changes", { id, vector: vector() });
    const pulled = decode(reply.update);
    Y.applyUpdate(doc, pulled, SERVER);
    // Asking the two copies, not a flag, also repairs a server that was restored from a backup.
    const theirs = Y.createSnapshot(Y.decodeUpdate(pulled).ds, Y.decodeStateVector(decode(reply.vector)));
    if (!Y.equalSnapshots(theirs, Y.snapshot(doc))) {
      const update = encode(changesSince(doc, decode(reply.vector)));
      reply = await call("push_changes", { id, update, vector: vector() });
      Y.applyUpdate(doc, decode(reply.update), SERVER);
    }
    if (edits === this.edits) this.version = reply.version;
    return reply.version;
  }

  close(): void {
    this.note.doc.destroy();
  }
}
