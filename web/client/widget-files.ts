// A result's files as MCP content blocks, from the server and back to the chat host.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Json, ResultFile } from "./types";

/** What a page's route sends too: a type under which no browser shows or runs the bytes. */
const DATA_URL = "data:application/octet-stream;base64,";

const asBinary = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

/** A file has a link, unless the server has no address (as on stdio) and embeds it under a `file:` name. */
export const filesIn = ({ content = [] }: CallToolResult): ResultFile[] =>
  content.flatMap((block) => {
    if (block.type === "resource_link") {
      return { name: block.name, mediaType: block.mimeType ?? "", size: block.size ?? 0, url: block.uri };
    }
    if (block.type !== "resource" || !block.resource.uri.startsWith("file:///")) return [];
    const { resource } = block;
    const binary = "blob" in resource ? atob(resource.blob) : asBinary(resource.text);
    const name = decodeURIComponent(resource.uri.slice(8));
    return { name, mediaType: resource.mimeType ?? "", size: binary.length, url: DATA_URL + btoa(binary) };
  });

export const embedded = (name: string, mimeType: string, body: Json): Json => ({
  type: "resource",
  resource: { uri: `file:///${encodeURIComponent(name)}`, mimeType, ...body },
});

export const asBlock = ({ name, mediaType, size, url }: ResultFile): Json =>
  url.startsWith(DATA_URL)
    ? embedded(name, mediaType, { blob: url.slice(DATA_URL.length) })
    : { type: "resource_link", uri: url, name, mimeType: mediaType, size };
