import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];

export interface Heading {
  /** As it is written, which is its section's name. */
  text: string;
  /** As it reads, without marks and addresses. */
  label: string;
  level: number;
  from: number;
}

/** Where front matter ends. Plain Markdown would read its last line as a heading. */
export const frontMatterEnd = (state: EditorState) =>
  /^---+ *\n(?:.*\n)*?---+ *(?=\n|$)/.exec(state.sliceDoc(0, 10_000))?.[0].length ?? 0;

const MARKUP = /Mark$|^(LinkLabel|LinkTitle|HTMLTag|Comment|Image)$/;

function plainText(state: EditorState, node: SyntaxNode): string {
  if (node.name === "Escape") return state.sliceDoc(node.from + 1, node.to);
  if (MARKUP.test(node.name)) return "";
  if (node.name === "URL" && node.parent?.name === "Link" && state.sliceDoc(node.from - 1, node.from) === "(")
    return "";
  let [text, done] = ["", node.from];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    text += state.sliceDoc(done, child.from) + plainText(state, child);
    done = child.to;
  }
  return text + state.sliceDoc(done, node.to);
}

const oneLine = (text: string) => text.trim().replace(/\s+/g, " ");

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
    const label = oneLine(plainText(state, node));
    headings.push({ text: oneLine(text), label, level: Number(level), from: node.from });
  }
  return headings;
}

export const headingAt = (outline: Heading[], position: number) =>
  outline.findLast(({ from }) => from <= position);

/** Put the cursor at a heading, at the top of the screen. */
export function reveal(view: EditorView, position: number): void {
  view.dispatch({
    selection: { anchor: position },
    effects: EditorView.scrollIntoView(position, { y: "start", yMargin: 40 }),
  });
  view.focus();
}
