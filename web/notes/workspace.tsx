// The signed-in page: which document is open, and what shows when none is.
import type { EditorView } from "@codemirror/view";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { addressOf, idInAddress } from "./address";
import type { Span } from "./anchors";
import { select } from "./codemirror";
import { Drafts } from "./drafts";
import { readMarkdown, titleOf } from "./files";
import type { Library } from "./library";
import type { Look, Open } from "./open-document";
import { useRedraw } from "./redraw";
import type { Replica } from "./replica";
import { bestMatch, wordsOf } from "./search";
import { Sheet } from "./sheet";
import { hasCopy } from "./shelf";
import { newestFirst, Sidebar } from "./sidebar";

/** The document in the address. At "/", the newest one, as soon as there is any. */
function useOpenId(library: Library): [string | undefined, (id: string) => void] {
  const redraw = useRedraw();
  useLayoutEffect(() => {
    addEventListener("popstate", redraw);
    return () => removeEventListener("popstate", redraw);
  }, [redraw]);
  const asked = idInAddress() ?? newestFirst(library).find(({ trashed }) => !trashed)?.id;
  const id = (asked && library.rescued.get(asked)) ?? asked;
  useLayoutEffect(() => {
    if (id && id !== idInAddress()) history.replaceState(null, "", addressOf(id));
  });
  function open(next: string) {
    if (next !== idInAddress()) history.pushState(null, "", addressOf(next));
    scrollTo(0, 0);
    redraw();
  }
  return [id, open];
}

function useReplica(library: Library, id: string | undefined): Replica | undefined {
  const [loaded, setLoaded] = useState<Replica>();
  useLayoutEffect(() => {
    if (!id) return;
    const replica = library.acquire(id);
    let wanted = true;
    replica.loaded.then(() => wanted && setLoaded(replica));
    library.sync();
    return () => {
      wanted = false;
      setLoaded(undefined);
      library.release(replica);
    };
  }, [library, id]);
  return loaded?.id === id ? loaded : undefined;
}

function Status({ library, id }: { library: Library; id: string }) {
  const offline = library.connection === "offline";
  const saved = library.refusals.has(id) ? "Saved here only" : library.isAhead(id) ? "Saving…" : "Saved";
  return (
    <span className="status">
      <span role="status">{offline && "Offline, saved in this browser"}</span>
      {!offline && <span>{saved}</span>}
    </span>
  );
}

function Blank({ library, id, onCreate }: { library: Library; id: string | undefined; onCreate(): void }) {
  const { connection, entries } = library;
  let [heading, advice] = ["Nothing here yet", "Start a document, or import Markdown files."];
  if (connection === "offline" && id) {
    [heading, advice] = ["Not in this browser yet", "This document will open when the server is back."];
  } else if (connection === "connecting" || (id && entries.has(id))) {
    [heading, advice] = ["Loading…", ""];
  } else if (id) {
    [heading, advice] = ["No such document", "It was deleted, or it belongs to another account."];
  }
  return (
    <div className="blank">
      <h1>{heading}</h1>
      <p className="muted">{advice}</p>
      {advice && (
        <button type="button" className="primary" onClick={onCreate}>
          Start a document
        </button>
      )}
    </div>
  );
}

export function Workspace({ library, onReady }: { library: Library; onReady(look: Look): void }) {
  const redraw = useRedraw();
  useLayoutEffect(() => library.subscribe(redraw), [library, redraw]);
  const [id, show] = useOpenId(library);
  const entry = id ? library.entries.get(id) : undefined;
  // A document that is only listed so far would open blank.
  const available = entry && hasCopy(entry) ? id : undefined;
  const replica = useReplica(library, available);
  const [editor, setEditor] = useState<Open>();
  const [problems, setProblems] = useState<string[]>([]);
  const open = editor?.note === replica?.note ? editor : undefined;
  const report = (message: string) => setProblems([message]);

  const waiting = useRef<((open: Open | undefined) => void)[]>([]).current;
  useLayoutEffect(() => {
    const loading = library.connection === "connecting" || (library.connection === "online" && entry);
    if (open || !(available || loading)) for (const resolve of waiting.splice(0)) resolve(open);
    document.title = entry ? `${titleOf(entry)} · Notes` : "Notes";
  });
  useLayoutEffect(() => {
    onReady(() => {
      redraw();
      return new Promise((resolve) => waiting.push(resolve));
    });
  }, [onReady, redraw, waiting]);

  const drafts = useMemo(() => replica && new Drafts(library.user, replica.id), [library, replica]);

  // Where to put the selection once a document is on screen.
  const [target, setTarget] = useState<{ id: string; find(text: string): Span | undefined }>();
  useLayoutEffect(() => {
    if (!open || open.id !== target?.id) return;
    const span = target.find(open.note.text.toString());
    if (span) select(open.view, span);
    setTarget(undefined);
  }, [open, target]);

  function openAt(next: string, query: string) {
    show(next);
    setTarget(query ? { id: next, find: (text) => bestMatch(text, wordsOf(query)) } : undefined);
  }

  const toldOf = useRef(0);
  useLayoutEffect(() => {
    for (const [old, copy] of [...library.rescued].slice(toldOf.current)) {
      const title = titleOf(library.entries.get(copy) ?? { title: "" });
      const message = `“${title}” was deleted forever elsewhere. It had writing that was only in this browser, so it is kept as a new document.`;
      setProblems((others) => [...others, message]);
      if (editor?.id === old) setTarget({ id: copy, find: () => editor.view.state.selection.main });
    }
    toldOf.current = library.rescued.size;
  });

  const create = () => library.create("", "").then(show);

  async function importFiles(files: File[]) {
    const refused: string[] = [];
    for (const file of files) {
      try {
        const { title, text } = await readMarkdown(file);
        show(await library.create(title, text));
      } catch (error) {
        refused.push((error as Error).message);
      }
    }
    setProblems(refused);
  }

  const refusal = id && library.refusals.get(id);
  return (
    <div className="workspace">
      <Sidebar
        library={library}
        openId={id}
        view={open?.view}
        onOpen={openAt}
        onCreate={create}
        onImport={importFiles}
        onProblem={report}
      />
      <main>
        {replica && drafts ? (
          <Sheet
            key={replica.id}
            note={replica.note}
            drafts={drafts}
            status={<Status library={library} id={replica.id} />}
            onView={(view: EditorView) => setEditor({ id: replica.id, note: replica.note, view })}
            onProblem={report}
          />
        ) : (
          !available && <Blank library={library} id={id} onCreate={create} />
        )}
        <div className="problems" role="alert">
          {library.storageFailed && (
            <p className="error">
              This browser could not store your changes. Export the document to be safe.
            </p>
          )}
          {refusal && <p className="error">The server did not take this document’s changes. {refusal}</p>}
          {problems.length > 0 && (
            <p className="error">
              <span>{problems.join("\n")}</span>
              <button type="button" onClick={() => setProblems([])}>
                Dismiss
              </button>
            </p>
          )}
        </div>
      </main>
    </div>
  );
}
