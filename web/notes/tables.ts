// Lines a table's columns up on the screen, by giving each cell a width. The text stays as it was typed.
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import type { Span } from "./anchors";

/** Characters that a fixed-width font draws two columns wide. */
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/gu;
/** Columns no wider than this keep their width when the table has to shrink. */
const NARROW = 12;
const ROW = Decoration.line({ class: "md-row" });

const widthOf = (text: string) => [...text].length + (text.match(WIDE)?.length ?? 0);

function cellsOf(state: EditorState, { from, to }: Span): Span[] {
  const row = state.sliceDoc(from, to).trimEnd();
  const pipes = [...row.matchAll(/\\.|\|/g)].filter(([text]) => text === "|").map(({ index }) => index);
  const edges = [
    ...(pipes[0] === 0 ? [] : [-1]),
    ...pipes,
    ...(pipes.at(-1) === row.length - 1 ? [] : [to - from]),
  ];
  return edges
    .slice(1)
    .map((edge, index) => ({ from: from + (edges[index] as number) + 1, to: from + edge }));
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** CSS widths: each column's own if the table fits the line, and else a share in which wide columns give way. */
function fitted(widths: number[]): string[] {
  const weightOf = (width: number) => Math.min(width, Math.sqrt(width * NARROW));
  const room = `(100% - ${widths.length + 2}ch)`;
  const narrow = sum(widths.filter((width) => width <= NARROW));
  const total = sum(widths.map(weightOf));
  return widths.map((width) => {
    const share = `${room} * ${weightOf(width) / total}`;
    const rest = width > NARROW ? `(${room} - ${narrow}ch) * ${weightOf(width) / (total - narrow)}` : "0ch";
    const ifItFits = `(${room} - ${sum(widths)}ch) * 999`;
    return `width: min(${width}ch, max(${share}, ${rest}, ${ifItFits}))`;
  });
}

function decorate(state: EditorState, rows: Span[]): Range<Decoration>[] {
  const cells = rows.map((row) => cellsOf(state, row));
  const widths: number[] = [];
  // The second row is the rule, whose dashes are cut to fit.
  for (const row of cells.filter((_, index) => index !== 1)) {
    for (const [column, { from, to }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 5, widthOf(state.sliceDoc(from, to)));
  }
  const css = fitted(widths);
  return [
    ...rows.map(({ from }) => ROW.range(state.doc.lineAt(from).from)),
    ...cells.flatMap((row, index) =>
      row.flatMap(({ from, to }, column) => {
        const attributes = { class: index === 1 ? "md-cell md-rule" : "md-cell", style: css[column] ?? "" };
        return from < to ? Decoration.mark({ attributes, inclusive: true }).range(from, to) : [];
      }),
    ),
  ];
}

function visibleTables({ state, viewport }: EditorView): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  syntaxTree(state).iterate({
    ...viewport,
    enter({ name, node }) {
      if (name !== "Table") return;
      const rows = ["TableHeader", "TableDelimiter", "TableRow"].flatMap((kind) => node.getChildren(kind));
      ranges.push(...decorate(state, rows));
      return false;
    },
  });
  return Decoration.set(ranges, true);
}

export const tables = ViewPlugin.define(
  (view) => ({
    decorations: visibleTables(view),
    update({ docChanged, viewportChanged, startState, state }) {
      if (docChanged || viewportChanged || syntaxTree(startState) !== syntaxTree(state))
        this.decorations = visibleTables(view);
    },
  }),
  // Outer decorations are not cut in two by a highlight that crosses them.
  {
    provide: (plugin) =>
      EditorView.outerDecorations.of((view) => view.plugin(plugin)?.decorations ?? Decoration.none),
  },
);
