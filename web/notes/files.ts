import { host } from "bothways";
import { MAX_LENGTH, type Note, TOO_LONG } from "./document";

/** A Markdown file's title and text. Throws an error that the person can act on. */
export async function readMarkdown(file: File): Promise<{ title: string; text: string }> {
  const refusal = (reason: string) => new Error(`${file.name} was not imported. ${reason}`);
  if (file.size > 3 * MAX_LENGTH + 3) throw refusal(TOO_LONG);
  const bytes = await file.arrayBuffer();
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw refusal("It is not UTF-8 text. Save it as UTF-8 and try again.");
  }
  if (text.includes("\0"))
    throw refusal("It holds NUL characters, so it is binary or UTF-16, not UTF-8 text.");
  if (text.length > MAX_LENGTH) throw refusal(TOO_LONG);
  return { title: file.name.replace(/\.(md|markdown|txt)$/i, ""), text };
}

export const titleOf = ({ title }: { title: string }) => title.trim() || "Untitled";

/** The browser replaces whatever a file name may not hold. */
export const exportMarkdown = (note: Note) =>
  host.download(`${titleOf(note)}.md`, "text/markdown", note.text.toString());
