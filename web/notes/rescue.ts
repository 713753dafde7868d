// A document that is deleted forever elsewhere must not take this browser's unsent writing with it.
import * as Y from "yjs";
import { hashOf } from "./decisions";
import { Drafts } from "./drafts";
import type { Library } from "./library";

/** Copy this browser's copy and its drafts into a new document, and return that one's id. */
export function rescue(library: Library, id: string): Promise<string> {
  // Every tab and browser picks the same id, so that their copies merge as the old ones would have.
  const newId = hashOf(id);
  return library.use(id, (old) =>
    library.use(newId, async (copy) => {
      // It fails if another tab has been here first, and has removed the stored copy.
      await old.flush().catch(() => {});
      const { doc } = copy.note;
      const take = (update: Uint8Array) => Y.applyUpdate(doc, update);
      take(Y.encodeStateAsUpdate(old.note.doc));
      if (copy.note.deletedBy) copy.note.restore();
      old.note.doc.on("update", take); // the person may be typing in it
      await copy.flush().finally(() => old.note.doc.off("update", take));
      const drafts = new Drafts(library.user, newId);
      for (const [thread, draft] of new Drafts(library.user, id).all) drafts.set(thread, draft);
      return newId;
    }),
  );
}
