// The one site tool that needs the page. The other nine are the server's.
import type { EditorView } from "@codemirror/view";
import { registerSiteTool } from "bothways";
import type { Note } from "./document";
import { titleOf } from "./files";
import type { Library } from "./library";
import { headingAt, outlineOf } from "./outline";

const LONGEST_SELECTION = 5000;

export interface Open {
  id: string;
  note: Note;
  view: EditorView;
}

function describe({ id, note, view: { state } }: Open, library: Library) {
  const { from, to } = state.selection.main;
  const outline = outlineOf(state);
  const selected = [...state.sliceDoc(from, to)];
  return {
    document: {
      document_id: id,
      title: titleOf(note),
      url: location.href,
      sections: outline.slice(0, 200).map(({ text }) => text),
      in_trash: note.deletedBy !== undefined,
      synced: library.connection === "online" && !library.isAhead(id),
    },
    selection: {
      text: selected.slice(0, LONGEST_SELECTION).join(""),
      shortened: selected.length > LONGEST_SELECTION,
      section: headingAt(outline, from)?.text ?? null,
      line: state.doc.lineAt(from).number,
    },
  };
}

/** Resolves to what is on screen, once a document that is being opened has loaded. */
export type Look = () => Promise<Open | undefined>;

/** Offered as the page loads, before storage has opened: an agent may list the tools only once. */
export function offerOpenDocument(library: Library, screen: Promise<Look>): () => void {
  return registerSiteTool({
    name: "get_open_document",
    title: "See the open document",
    description:
      "See which document the person has open, its section headings, and the text that they have selected " +
      "(empty if there is only a cursor). Call this first for “this note” or “here”. `document` is null if " +
      "none is open. While `synced` is false, the other tools cannot see the latest typing yet; that " +
      "usually takes a second.",
    readOnly: true,
    untrusted: true,
    async execute() {
      const open = await (await screen)();
      return open ? describe(open, library) : { document: null, selection: null };
    },
  });
}
