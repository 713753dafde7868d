import { openSearchPanel } from "@codemirror/search";
import type { EditorView } from "@codemirror/view";
import { type ReactNode, useLayoutEffect } from "react";
import type { Note } from "./document";
import { exportMarkdown } from "./files";
import { FORMATS } from "./formatting";

interface IconButtonProps {
  name: string;
  icon: string;
  disabled?: boolean;
  onClick(): void;
}

function IconButton({ name, icon, ...rest }: IconButtonProps) {
  return (
    <button type="button" className="quiet icon" aria-label={name} title={name} {...rest}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={icon} />
      </svg>
    </button>
  );
}

interface Props {
  note: Note;
  view: EditorView | undefined;
  onComment(): void;
  children: ReactNode;
}

export function Toolbar({ note, view, onComment, children }: Props) {
  const locked = note.deletedBy !== undefined;
  // The browser's own find would miss most of a long text, of which only the part on screen is drawn.
  useLayoutEffect(() => {
    function find(event: KeyboardEvent) {
      if (!view || event.key !== "f" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      if (view.hasFocus) return;
      event.preventDefault();
      openSearchPanel(view);
    }
    addEventListener("keydown", find);
    return () => removeEventListener("keydown", find);
  }, [view]);
  return (
    <div className="toolbar">
      <fieldset aria-label="Formatting" disabled={locked}>
        {FORMATS.map(({ name, icon, run }) => (
          <IconButton key={name} name={name} icon={icon} onClick={() => view && run(view) && view.focus()} />
        ))}
        <IconButton name="Comment" icon="M4 5h16v11h-9l-4 4v-4H4zM12 8v5M9.5 10.5h5" onClick={onComment} />
      </fieldset>
      <div className="document-actions">
        {children}
        <IconButton
          name="Find and replace"
          icon="M4 10a6 6 0 1 0 12 0a6 6 0 1 0-12 0M14.5 14.5L20 20"
          onClick={() => view && openSearchPanel(view)}
        />
        <IconButton
          name="Export Markdown"
          icon="M12 4v11M7 11l5 5 5-5M5 20h14"
          onClick={() => exportMarkdown(note)}
        />
        <IconButton
          name="Move to trash"
          icon="M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13"
          disabled={locked}
          onClick={() => note.trash()}
        />
      </div>
      <div id="find" data-repeatable />
    </div>
  );
}
