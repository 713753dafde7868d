// Lists and quotes from the keyboard: continuing, leaving and indenting them.
import { indentLess, indentMore } from "@codemirror/commands";
import { deleteMarkupBackward, insertNewlineContinueMarkupCommand } from "@codemirror/lang-markdown";
import { syntaxTree } from "@codemirror/language";
import type { ChangeSpec, EditorState, Line, StateCommand, Transaction } from "@codemirror/state";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];

function enclosing(state: EditorState, line: Line, name: RegExp): SyntaxNode | null {
  let node: SyntaxNode | null = syntaxTree(state).resolveInner(line.from + line.text.trimEnd().length, -1);
  while (node && !name.test(node.name)) node = node.parent;
  return node;
}

/** Plain text next to a list or a quote would be part of it, so lines that have just left one get blank lines. */
function blankLines({ startState, state, changes }: Transaction): { from: number; insert: string }[] {
  const { doc } = state;
  const { from, to } = state.selection.main;
  const [first, last] = [doc.lineAt(from), doc.lineAt(Math.max(from, to - 1))];
  const old = startState.doc.lineAt(changes.invertedDesc.mapPos(first.from, -1));
  const marked = /^(\s|>|[-*+] |\d+[.)] )/;
  if (!marked.test(old.text) || marked.test(first.text) || first.text.startsWith("#")) return [];
  const continues = (number: number) => {
    if (number < 1 || number > doc.lines || !doc.line(number).text.trim()) return false;
    const neighbour = startState.doc.lineAt(changes.invertedDesc.mapPos(doc.line(number).to, -1));
    return !!enclosing(startState, neighbour, /^(ListItem|Blockquote)$/);
  };
  return [
    ...(continues(first.number - 1) ? [{ from: first.from - 1, insert: "\n" }] : []),
    ...(continues(last.number + 1) ? [{ from: last.to + 1, insert: "\n" }] : []),
  ];
}

/** A command after which the selected lines, if they have left a list or a quote, are a paragraph of their own. */
export const separating =
  (command: StateCommand): StateCommand =>
  ({ state, dispatch }) =>
    command({
      state,
      dispatch(first) {
        const { changes, selection } = first;
        const second = { changes: blankLines(first), sequential: true };
        dispatch(state.update({ changes, selection, scrollIntoView: true, userEvent: "input" }, second));
      },
    });

/** Enter on an empty line of a quote leaves it, as on an empty item of a list. */
const leaveQuote: StateCommand = ({ state, dispatch }) => {
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  if (!empty || !/^> ?$/.test(line.text) || !enclosing(state, line, /^Blockquote$/)) return false;
  dispatch(state.update({ changes: { from: line.from, to: line.to } }));
  return true;
};

/** Backspace on the indentation that a deleted list mark leaves. */
const clearIndentation: StateCommand = ({ state, dispatch }) => {
  const { head, empty } = state.selection.main;
  const { from } = state.doc.lineAt(head);
  if (!empty || !/^ {2,3}$/.test(state.sliceDoc(from, head))) return false;
  dispatch(state.update({ changes: { from, to: head } }));
  return true;
};

const columnOf = (state: EditorState, position: number) => position - state.doc.lineAt(position).from;
const markOf = (item: SyntaxNode) => item.getChild("ListMark") as SyntaxNode;
const itemsOf = (list: SyntaxNode | null | undefined) => list?.getChildren("ListItem") ?? [];

/** The column that an item's own sub-items start at. */
function contentColumn(state: EditorState, item: SyntaxNode): number {
  const { to } = markOf(item);
  return columnOf(state, to) + (/^ {1,4}(?=\S)/.exec(state.sliceDoc(to, to + 6))?.[0].length ?? 1);
}

/** Move the selected items, with their sub-items, a level in or out. Outside a list, indent the lines. */
const shift =
  (inward: boolean): StateCommand =>
  (target) => {
    const { state, dispatch } = target;
    const { from, to } = state.selection.main;
    const line = state.doc.lineAt(from);
    const first = enclosing(state, line, /^(ListItem|FencedCode)$/);
    if (first?.name !== "ListItem" || !line.text.trim()) return (inward ? indentMore : indentLess)(target);
    const siblings = itemsOf(first.parent);
    const moved = siblings.filter(
      (item) => item.from === first.from || (first.from < item.from && item.from < to),
    );
    const above = inward ? siblings.findLast((item) => item.from < first.from) : first.parent?.parent;
    if (above?.name !== "ListItem") return true;

    const column = columnOf(state, markOf(first).from);
    const wanted = inward ? contentColumn(state, above) : columnOf(state, markOf(above).from);
    const changes: ChangeSpec[] = [];
    const end = state.doc.lineAt(moved.at(-1)?.to ?? to).number;
    for (let number = state.doc.lineAt(first.from).number; number <= end; number++) {
      const { from, text } = state.doc.line(number);
      const indent = /^[\s>]*/.exec(text.slice(0, column))?.[0].length ?? 0;
      if (!text.trim()) continue;
      if (inward) changes.push({ from: from + indent, insert: " ".repeat(wanted - column) });
      else changes.push({ from: from + Math.min(wanted, indent), to: from + indent });
    }
    // A numbered list inside an item has to start at 1, or it is read as more of that item's text.
    const numberOf = (item?: SyntaxNode) =>
      (item && Number.parseInt(state.sliceDoc(markOf(item).from, markOf(item).to), 10)) || 0;
    const renumber = (items: SyntaxNode[], after: number) => {
      for (const [index, mark] of items.map(markOf).entries()) {
        if (/\d/.test(state.sliceDoc(mark.from, mark.to)))
          changes.push({ from: mark.from, to: mark.to - 1, insert: `${after + index + 1}` });
      }
    };
    const later = (items: SyntaxNode[]) => items.filter((item) => item.from > (moved.at(-1) ?? first).from);
    if (inward) {
      renumber(moved, numberOf(itemsOf(above.lastChild).at(-1)));
      renumber(later(siblings), numberOf(above));
    } else {
      renumber([...moved, ...later(itemsOf(above.parent))], numberOf(above));
      renumber(later(siblings), 0);
    }
    const set = state.changes(changes);
    dispatch(state.update({ changes: set, selection: state.selection.map(set, 1), userEvent: "input" }));
    return true;
  };

export const LIST_KEYS: { key: string; run: StateCommand }[] = [
  { key: "Enter", run: separating(leaveQuote) },
  { key: "Enter", run: separating(insertNewlineContinueMarkupCommand({ nonTightLists: false })) },
  { key: "Backspace", run: separating(deleteMarkupBackward) },
  { key: "Backspace", run: separating(clearIndentation) },
  { key: "Tab", run: shift(true) },
  { key: "Shift-Tab", run: shift(false) },
];
