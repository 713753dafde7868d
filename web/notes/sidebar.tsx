import type { EditorView } from "@codemirror/view";
import { useSession } from "bothways";
import { type MouseEvent, useEffect, useRef, useState } from "react";
import { addressOf } from "./address";
import { titleOf } from "./files";
import type { Library } from "./library";
import { type Heading, outlineOf, reveal } from "./outline";
import { useSearch } from "./search";
import { type Entry, hasCopy } from "./shelf";

interface Props {
  library: Library;
  openId: string | undefined;
  view: EditorView | undefined;
  /** With a query, at its best match. */
  onOpen(id: string, query: string): void;
  onCreate(): void;
  onImport(files: File[]): void;
  onProblem(message: string): void;
}

export const newestFirst = (library: Library): Entry[] =>
  [...library.entries.values()].sort((a, b) => b.updated - a.updated || a.id.localeCompare(b.id));

function Outline({ view, onPick }: { view: EditorView; onPick(): void }) {
  const [headings, setHeadings] = useState<Heading[]>([]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each edit makes a new doc
  useEffect(() => {
    const timer = setTimeout(() => setHeadings(outlineOf(view.state)), 150);
    return () => clearTimeout(timer);
  }, [view, view.state.doc]);
  if (headings.length === 0) return null;
  // The list trails the text while someone types, so a heading is looked up again when it is picked.
  function positionNow(index: number): number {
    const alike = ({ text }: Heading) => text === headings[index]?.text;
    const earlier = headings.slice(0, index).filter(alike).length;
    return outlineOf(view.state).filter(alike)[earlier]?.from ?? view.state.selection.main.head;
  }
  const top = Math.min(...headings.map(({ level }) => level));
  return (
    <nav aria-labelledby="outline">
      <h2 id="outline">Outline</h2>
      <ul>
        {headings.map(({ label, level, from }, index) => (
          <li key={from}>
            <button
              type="button"
              className="quiet row"
              data-depth={Math.min(level - top, 3)}
              onClick={() => {
                onPick();
                reveal(view, positionNow(index));
              }}
            >
              {label || "(no heading)"}
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}

function summary(live: number, trashed: number, unsearched: number): string {
  const documents = (count: number) => (count === 1 ? "1 document" : `${count} documents`);
  const found = live
    ? `${documents(live)} found.`
    : trashed
      ? "Found only in the trash."
      : "Nothing matches.";
  return unsearched ? `${found} The text of ${documents(unsearched)} is not in this browser yet.` : found;
}

export function Sidebar({ library, openId, view, onOpen, onCreate, onImport, onProblem }: Props) {
  const { user, accountUrl } = useSession();
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const query = filter.trim();
  const results = useSearch(library, query);
  const all = newestFirst(library);
  const entries = query ? all.filter(({ id }) => results?.snippets.has(id)) : all;
  const unsearched = all.filter((entry) => !hasCopy(entry) && !entry.trashed).length;
  const live = entries.filter(({ trashed }) => !trashed);
  const trashed = entries.filter(({ trashed }) => trashed);

  function link(entry: Entry) {
    function onClick(event: MouseEvent) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setShown(false);
      onOpen(entry.id, query);
    }
    const snippet = results?.snippets.get(entry.id);
    const current = entry.id === openId ? "page" : undefined;
    return (
      <a className="row" href={addressOf(entry.id)} aria-current={current} onClick={onClick}>
        {titleOf(entry)}
        {snippet && <small>{snippet}</small>}
      </a>
    );
  }

  function erase(entry: Entry) {
    if (!confirm(`Delete “${titleOf(entry)}” forever? This cannot be undone.`)) return;
    library.erase(entry.id).catch((error) => onProblem(`It was not deleted. ${error.message}`));
  }

  return (
    <header className={shown ? "sidebar shown" : "sidebar"}>
      <div className="brand">
        <strong>Notes</strong>
        <button type="button" className="quiet menu" aria-expanded={shown} onClick={() => setShown(!shown)}>
          Documents
        </button>
        <button type="button" className="quiet" onClick={() => picker.current?.click()}>
          Import
        </button>
        <button type="button" className="primary" onClick={onCreate}>
          New
        </button>
        <input
          ref={picker}
          type="file"
          accept=".md,.markdown,.txt"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            onImport([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </div>
      <div className="lists">
        <input
          type="search"
          aria-label="Search"
          maxLength={200}
          placeholder="Search"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <nav aria-labelledby="documents" className="documents">
          <h2 id="documents">Documents</h2>
          <p className="muted found" role="status">
            {query &&
              (results?.query === query ? summary(live.length, trashed.length, unsearched) : "Searching…")}
          </p>
          <ul>
            {live.map((entry) => (
              <li key={entry.id}>{link(entry)}</li>
            ))}
          </ul>
          {live.length === 0 && !query && library.connection !== "connecting" && (
            <p className="muted">None yet.</p>
          )}
        </nav>
        {view && <Outline view={view} onPick={() => setShown(false)} />}
        {trashed.length > 0 && (
          <details>
            <summary>Trash ({trashed.length})</summary>
            <ul>
              {trashed.map((entry) => (
                <li key={entry.id} className="trashed">
                  {link(entry)}
                  <button
                    type="button"
                    className="quiet"
                    onClick={() => library.use(entry.id, ({ note }) => note.restore())}
                  >
                    Restore
                  </button>
                  <button type="button" className="quiet" onClick={() => erase(entry)}>
                    Delete forever
                  </button>
                </li>
              ))}
            </ul>
          </details>
        )}
        {accountUrl && (
          <a className="row account" href={accountUrl}>
            Account: {user?.name}
          </a>
        )}
      </div>
    </header>
  );
}
