import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";

export interface Heading {
  text: string;
  level: number;
  from: number;
}

/** Where front matter ends. Plain Markdown would read its last line as a heading. */
export const frontMatterEnd = (state: EditorState) =>
  /^---+ *\n(?:.*\n)*?---+ *(?=\n|$)/.exec(state.sliceDoc(0, 10_000))?.[0].length ?? 0;

/** The headings that the server counts as sections: not those in code, quotes or lists. */
export function outlineOf(state: EditorState): Heading[] {
  const tree = ensureSyntaxTree(state, state.doc.length, 200) ?? syntaxTree(state);
  const start = frontMatterEnd(state);
  const headings: Heading[] = [];
  for (let node = tree.topNode.firstChild; node; node = node.nextSibling) {
    const [, style, level] = /^(ATX|Setext)Heading(\d)$/.exec(node.name) ?? [];
    if (!style || node.from < start) continue;
    const [first, second] = node.getChildren("HeaderMark");
    const text =
      style === "ATX"
        ? state.sliceDoc(first?.to, second?.from ?? node.to)
        : state.sliceDoc(node.from, first?.from);
    headings.push({ text: text.trim().replace(/\s+/g, " "), level: Number(level), from: node.from });
  }
  return headings;
}

export const headingAt = (outline: Heading[], position: number) =>
  outline.findLast(({ from }) => from <= position);
