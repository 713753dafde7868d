// IndexedDB writes take a moment, and a page that is closed or reloaded drops those still under way.
// So on its way out the page also puts its unsent updates into localStorage, which writes at once.
import * as Y from "yjs";
import { decode, encode } from "./replica";
import { databaseOf } from "./shelf";

export class Journal {
  private readonly unsent = new Map<string, Set<Uint8Array>>();
  private readonly prefix: string;

  constructor(user: string) {
    this.prefix = databaseOf(user, "");
    addEventListener("pagehide", () => {
      for (const [id, updates] of this.unsent) {
        if (updates.size === 0) continue;
        // Other tabs may leave updates to the same document.
        localStorage.setItem(`${this.prefix}${id}/${Math.random()}`, encode(Y.mergeUpdates([...updates])));
      }
    });
  }

  add(id: string, update: Uint8Array): void {
    this.unsent.set(id, (this.unsent.get(id) ?? new Set<Uint8Array>()).add(update));
  }

  has(id: string): boolean {
    return !!this.unsent.get(id)?.size;
  }

  /** Returns how to forget the updates so far, once they are safe elsewhere. */
  mark(id: string): () => void {
    const updates = [...(this.unsent.get(id) ?? [])];
    return () => {
      for (const update of updates) this.unsent.get(id)?.delete(update);
    };
  }

  /** Hand what earlier pages left to `store`, and remove it once that has resolved. */
  async recover(store: (id: string, update: Uint8Array) => Promise<unknown>): Promise<void> {
    for (const [key, value] of Object.entries<string>(localStorage)) {
      if (!key.startsWith(this.prefix)) continue;
      await store(key.slice(this.prefix.length, key.lastIndexOf("/")), decode(value));
      localStorage.removeItem(key);
    }
  }
}
