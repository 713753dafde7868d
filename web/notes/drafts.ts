// Comments and replies that are being written. They are kept in this browser until they are sent or cancelled.
import type { Anchor } from "./anchors";
import { STORAGE } from "./shelf";

/** A reply, or with a passage, a new comment. */
export interface Draft {
  text: string;
  passage?: { anchor: Anchor; quote: string };
}

/** One document's drafts, by the id of the thread that each belongs to or will start. */
export class Drafts {
  readonly all = new Map<string, Draft>();
  private readonly prefix: string;

  constructor(user: string, document: string) {
    this.prefix = `${STORAGE}-drafts/${encodeURIComponent(user)}/${document}/`;
    for (const [key, json] of Object.entries<string>(localStorage)) {
      if (key.startsWith(this.prefix)) this.all.set(key.slice(this.prefix.length), JSON.parse(json));
    }
  }

  set(id: string, draft: Draft): void {
    this.all.set(id, draft);
    try {
      if (draft.text.trim()) localStorage.setItem(this.prefix + id, JSON.stringify(draft));
      else localStorage.removeItem(this.prefix + id);
    } catch (error) {
      console.warn("The draft is kept only while its document is open.", error);
    }
  }

  delete(id: string): void {
    this.all.delete(id);
    localStorage.removeItem(this.prefix + id);
  }

  clear(): void {
    for (const id of [...this.all.keys()]) this.delete(id);
  }
}
