// The text area: CodeMirror, bound to a note's shared text.
import { defaultKeymap } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorSelection, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, panels, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { yCollab, ySyncAnnotation, yUndoManagerKeymap } from "y-codemirror.next";
import type { Span } from "./anchors";
import type { Replacement } from "./difference";
import { MAX_LENGTH, type Note } from "./document";
import { follow, followCursor } from "./following";
import { FORMATS } from "./formatting";
import { links } from "./links";
import { LIST_KEYS } from "./lists";
import { frontMatterEnd } from "./outline";
import { tables } from "./tables";

const look = HighlightStyle.define([
  { tag: tags.heading1, class: "md-heading md-h1" },
  { tag: tags.heading2, class: "md-heading md-h2" },
  { tag: tags.heading, class: "md-heading" },
  { tag: tags.strong, fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: tags.strikethrough, textDecoration: "line-through" },
  { tag: tags.monospace, class: "md-code" },
  { tag: tags.link, color: "var(--accent)" },
  { tag: [tags.processingInstruction, tags.url, tags.quote, tags.contentSeparator], color: "var(--muted)" },
]);

const FIND_LABELS = {
  next: "Next",
  previous: "Previous",
  "match case": "Match case",
  regexp: "Regex",
  "by word": "Whole words",
  replace: "Replace",
  "replace all": "Replace all",
  close: "Close",
};

const frontMatter = EditorView.decorations.compute(["doc"], (state) => {
  const end = frontMatterEnd(state);
  return Decoration.set(end ? Decoration.mark({ class: "md-front-matter" }).range(0, end) : []);
});

export interface Highlight extends Span {
  id: string;
  className: string;
}

const setHighlights = StateEffect.define<Highlight[]>();

const highlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { changes, effects }) {
    const next = effects.find((effect) => effect.is(setHighlights))?.value as Highlight[] | undefined;
    const marks = next
      ?.filter(({ from, to }) => to > from)
      .map(({ id, className, from, to }) =>
        Decoration.mark({ tagName: "mark", class: className, attributes: { "data-thread": id } }).range(
          from,
          to,
        ),
      );
    return marks ? Decoration.set(marks, true) : old.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** When words are replaced from elsewhere, the selection keeps its place in them as a thread does. */
const steadySelection = EditorState.transactionFilter.of((transaction) => {
  if (!transaction.docChanged || !transaction.annotation(ySyncAnnotation)) return transaction;
  const { doc, selection } = transaction.startState;
  const replacements: Replacement[] = [];
  transaction.changes.iterChanges((from, to, _from, _to, text) =>
    replacements.push({ from, to, insert: `${text}` }),
  );
  const rewrite = { old: doc.toString(), next: transaction.newDoc.toString(), replacements };
  const { from, to } = selection.main.empty
    ? EditorSelection.cursor(followCursor(selection.main.head, rewrite))
    : follow(selection.main, rewrite);
  const { main } = transaction.newSelection;
  if (main.from === from && main.to === to) return transaction;
  const backward = selection.main.head < selection.main.anchor;
  return [
    transaction,
    { selection: EditorSelection.single(backward ? to : from, backward ? from : to), sequential: true },
  ];
});

const lock = new Compartment();

export function present(view: EditorView, marks: Highlight[], readOnly: boolean): void {
  const locking =
    readOnly === view.state.readOnly ? [] : [lock.reconfigure(EditorState.readOnly.of(readOnly))];
  view.dispatch({ effects: [setHighlights.of(marks), ...locking] });
}

/** Select a span, in the middle of the screen. */
export function select(view: EditorView, { from, to }: Span): void {
  const selection = EditorSelection.range(
    Math.min(from, view.state.doc.length),
    Math.min(to, view.state.doc.length),
  );
  view.dispatch({ selection, effects: EditorView.scrollIntoView(selection, { y: "center" }) });
  view.focus();
}

/** Scroll a passage into view, or of a long one its start, and leave the cursor and the focus alone. */
export function scrollToPassage(view: EditorView, { from, to }: Span): void {
  view.dispatch({ effects: EditorView.scrollIntoView(EditorSelection.range(to, from), { yMargin: 24 }) });
}

/** How much of the screen's bottom the list of threads covers, where there is no margin for them. */
function coveredBelow(): number {
  const list = document.querySelector(".margin.shown");
  return list && getComputedStyle(list).position === "fixed" ? list.clientHeight : 0;
}

interface Handlers {
  /** The selection or the layout has changed. */
  onMove(): void;
  onComment(): void;
  onTooLong(): void;
}

export function createEditor(parent: HTMLElement, note: Note, handlers: Handlers): EditorView {
  const limit = EditorState.transactionFilter.of((transaction) => {
    // Merged changes always pass: refusing them would part the screen from the document.
    if (!transaction.docChanged || transaction.annotation(ySyncAnnotation)) return transaction;
    const { doc, readOnly } = transaction.startState;
    if (readOnly) return [];
    if (transaction.newDoc.length <= Math.max(MAX_LENGTH, doc.length)) return transaction;
    handlers.onTooLong();
    return [];
  });
  const comment = () => {
    handlers.onComment();
    return true;
  };
  return new EditorView({
    parent,
    doc: note.text.toString(),
    extensions: [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? ""),
      EditorView.contentAttributes.of({
        "aria-label": "Text",
        spellcheck: "true",
        autocapitalize: "sentences",
      }),
      EditorView.lineWrapping,
      EditorView.scrollMargins.of(() => ({
        top: document.querySelector(".toolbar")?.clientHeight,
        bottom: coveredBelow() || 64,
      })),
      EditorView.updateListener.of((update) => {
        if (update.selectionSet || update.geometryChanged || update.viewportChanged) handlers.onMove();
      }),
      links,
      keymap.of([
        ...FORMATS,
        { key: "Mod-Alt-m", run: comment },
        ...yUndoManagerKeymap,
        ...LIST_KEYS,
        ...searchKeymap,
        ...defaultKeymap,
      ]),
      placeholder("Write in Markdown…"),
      markdownLanguage,
      syntaxHighlighting(look),
      frontMatter,
      tables,
      highlights,
      search({ top: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
      panels({ topContainer: document.getElementById("find") ?? undefined }),
      EditorState.phrases.of(FIND_LABELS),
      steadySelection,
      limit,
      lock.of([]),
      yCollab(note.text, null, { undoManager: note.history }),
    ],
  });
}
