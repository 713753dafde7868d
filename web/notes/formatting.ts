// The formatting controls, as CodeMirror commands. Each takes its marks off again if they are there.
import type { EditorState, Line, StateCommand } from "@codemirror/state";
import { balanced, textIn, toggleStyle } from "./emphasis";
import { separating } from "./lists";

function selectedLines({ doc, selection }: EditorState): Line[] {
  const { from, to } = selection.main;
  const [first, last] = [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
  const lines = Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index));
  return lines.length > 1 ? lines.filter((line) => line.text.trim()) : lines;
}

const BLOCK_MARK = /^(\s*)(#{1,6} |> |[-*+] (?:\[[ xX]\] )?|\d+[.)] )?/;

const before = (mark: (index: number) => string, pattern: RegExp): StateCommand =>
  separating(({ state, dispatch }) => {
    const lines = selectedLines(state).map((line) => {
      const [, indent = "", old = ""] = BLOCK_MARK.exec(line.text) ?? [];
      return { from: line.from + indent.length, old };
    });
    const marked = lines.every(({ old }) => pattern.test(old));
    const changes = state.changes(
      lines.map(({ from, old }, index) => ({
        from,
        to: from + old.length,
        insert: marked ? "" : mark(index),
      })),
    );
    dispatch(state.update({ changes, selection: state.selection.map(changes, 1) }));
    return true;
  });

/** A link cannot span blocks, so it takes the selection's first line of text. */
const link: StateCommand = ({ state, dispatch }) => {
  const { main } = state.selection;
  const [words] = textIn(state, main);
  const { from, to } = words ? balanced(state, words) : { from: main.head, to: main.head };
  const changes = [
    { from, insert: "[" },
    { from: to, insert: "]()" },
  ];
  dispatch(state.update({ changes, selection: { anchor: to > from ? to + 3 : from + 1 } }));
  return true;
};

/** `icon` is a path on a 24 by 24 grid. */
export const FORMATS: { name: string; key?: string; icon: string; run: StateCommand }[] = [
  { name: "Heading", icon: "M7 5v14M17 5v14M7 12h10", run: before(() => "## ", /^#/) },
  {
    name: "Bold",
    key: "Mod-b",
    icon: "M7 12h6a3.5 3.5 0 0 0 0-7H7v14h7a3.5 3.5 0 0 0 0-7",
    run: toggleStyle({ node: "StrongEmphasis", mark: "**" }),
  },
  {
    name: "Italic",
    key: "Mod-i",
    icon: "M10 5h8M6 19h8M14 5l-4 14",
    run: toggleStyle({ node: "Emphasis", mark: "*" }),
  },
  {
    name: "Code",
    key: "Mod-e",
    icon: "M9 7l-5 5 5 5M15 7l5 5-5 5",
    run: toggleStyle({ node: "InlineCode", mark: "`" }),
  },
  { name: "Link", key: "Mod-k", icon: "M10 8H7a4 4 0 0 0 0 8h3M14 8h3a4 4 0 0 1 0 8h-3M9 12h6", run: link },
  {
    name: "Bulleted list",
    icon: "M5 6h.1M5 12h.1M5 18h.1M10 6h10M10 12h10M10 18h10",
    run: before(() => "- ", /^[-*+]/),
  },
  {
    name: "Numbered list",
    icon: "M4 6l2-1v5M4 14h3l-3 5h3M11 7h9M11 17h9",
    run: before((index) => `${index + 1}. `, /^\d/),
  },
  { name: "Quote", icon: "M5 5v14M10 8h10M10 12h10M10 16h6", run: before(() => "> ", /^>/) },
];
