// The open document: its title, its text and its threads.
import type { EditorView } from "@codemirror/view";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { type Anchor, anchorAt, locate } from "./anchors";
import { Composer, Excerpt } from "./card";
import { createEditor, type Highlight, present } from "./codemirror";
import { MAX_TITLE, type Note, type Thread, TOO_LONG } from "./document";
import { titleOf } from "./files";
import { Margin } from "./margin";
import { useRedraw } from "./redraw";
import { ThreadCard } from "./thread-card";
import { Toolbar } from "./toolbar";

interface Props {
  note: Note;
  status: ReactNode;
  onView(view: EditorView): void;
  onProblem(message: string): void;
}

const DRAFT = "draft" as const;

const highlight =
  (activeId?: string) =>
  (thread: Pick<Thread, "id" | "from" | "to">): Highlight => ({
    ...thread,
    className: thread.id === activeId ? "anchor active" : "anchor",
  });

/** The selection, or else the word or the line at the cursor. */
function commentTarget({ state }: EditorView) {
  const { main } = state.selection;
  return main.empty ? (state.wordAt(main.head) ?? state.doc.lineAt(main.head)) : main;
}

export function Sheet({ note, status, onView, onProblem }: Props) {
  const redraw = useRedraw();
  const host = useRef<HTMLDivElement>(null);
  const title = useRef<HTMLInputElement>(null);
  const [view, setView] = useState<EditorView>();
  const [draft, setDraft] = useState<{ anchor: Anchor; quote: string }>();
  const [chosen, setChosen] = useState<string>();
  const [showClosed, setShowClosed] = useState(false);
  const [listShown, setListShown] = useState(false);
  const onTooLong = () => onProblem(`That was not added. ${TOO_LONG}`);

  function startComment(editor: EditorView) {
    const target = commentTarget(editor);
    const quote = editor.state.sliceDoc(target.from, target.to);
    if (!quote.trim()) return onProblem("Select the text that you want to comment on.");
    setDraft({ anchor: anchorAt(note.text, target), quote });
    setListShown(true);
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: the editor lives as long as its note
  useLayoutEffect(() => {
    const editor = createEditor(host.current as HTMLElement, note, {
      onMove: redraw,
      onComment: () => startComment(editor),
      onTooLong,
    });
    editor.dom.addEventListener("click", ({ target }) => {
      const id = (target as Element).closest<HTMLElement>("[data-thread]")?.dataset.thread;
      setChosen(id);
      setListShown(id !== undefined);
    });
    note.doc.on("update", redraw);
    setView(editor);
    onView(editor);
    if (!note.title && !note.text.length) title.current?.focus();
    return () => {
      note.doc.off("update", redraw);
      editor.destroy();
    };
  }, [note]);

  const locked = note.deletedBy !== undefined;
  const threads = note.threads();
  const open = threads.filter(({ state }) => state === "open");
  const closed = threads.length - open.length;
  const drafted = draft && {
    id: DRAFT,
    kind: DRAFT,
    ...draft,
    ...locate(note.text, note.text.toString(), draft.anchor),
  };
  const activeId = draft ? DRAFT : chosen;
  const marked = [...(showClosed ? threads : open), ...(drafted ? [drafted] : [])].sort(
    (a, b) => a.from - b.from,
  );

  useLayoutEffect(() => {
    if (view) present(view, marked.map(highlight(activeId)), locked);
  });
  useLayoutEffect(() => {
    if (activeId) document.querySelector(".margin.shown .active")?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function endComment(text?: string) {
    if (draft && text) setChosen(note.comment(draft.anchor, draft.quote, text));
    setDraft(undefined);
    view?.focus();
  }

  const fromAgents = open.filter(({ by }) => by === "agent").length;
  return (
    <>
      <Toolbar note={note} view={view} onComment={() => view && startComment(view)}>
        {status}
        {closed > 0 && (
          <button
            type="button"
            className="quiet"
            aria-pressed={showClosed}
            onClick={() => setShowClosed(!showClosed)}
          >
            Closed ({closed})
          </button>
        )}
        <button
          type="button"
          className="quiet threads-toggle"
          aria-expanded={listShown}
          aria-controls="threads"
          onClick={() => setListShown(!listShown)}
        >
          Threads ({open.length})
        </button>
      </Toolbar>
      {locked && (
        <p className="banner" role="status">
          {note.deletedBy === "agent"
            ? "An agent moved this document to the trash."
            : "This document is in the trash."}
          <button type="button" onClick={() => note.restore()}>
            Restore
          </button>
        </p>
      )}
      <p className="visually-hidden" role="status">
        {fromAgents > 0 && `Open threads from agents: ${fromAgents}`}
      </p>
      <div className="sheet">
        <div className="column">
          <h1 className="visually-hidden">{titleOf(note)}</h1>
          <input
            ref={title}
            className="title"
            aria-label="Title"
            placeholder="Untitled"
            maxLength={MAX_TITLE}
            readOnly={locked}
            value={note.title}
            onInput={({ currentTarget }) => {
              note.title = currentTarget.value;
            }}
            // 229 is the Enter with which an input method finishes a word.
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.keyCode === 229) return;
              event.preventDefault();
              view?.focus();
            }}
          />
          <div ref={host} />
        </div>
        {view && (
          <Margin view={view} shown={listShown}>
            {marked.map((each) =>
              each.kind !== DRAFT ? (
                <ThreadCard
                  key={each.id}
                  note={note}
                  thread={each}
                  active={each.id === activeId}
                  locked={locked}
                  onActivate={() => setChosen(each.id)}
                  onDone={() => view.focus()}
                  onTooLong={onTooLong}
                />
              ) : (
                <article key={DRAFT} className="card active" aria-label="New comment" data-from={each.from}>
                  <Excerpt text={each.quote} />
                  <Composer label="Your comment" onSend={endComment} onCancel={() => endComment()} />
                </article>
              ),
            )}
            {marked.length === 0 && <p className="muted no-threads">Select some text and choose Comment.</p>}
          </Margin>
        )}
      </div>
    </>
  );
}
