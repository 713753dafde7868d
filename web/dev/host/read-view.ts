import type { ListResourcesResult, ReadResourceResult, Tool } from "@modelcontextprotocol/client";
import {
  getToolUiResourceUri,
  type McpUiResourceMeta,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Link } from "./link";

export async function readView(link: Link, tool: Tool) {
  const uri = getToolUiResourceUri(tool);
  if (!uri) throw new Error(`${tool.name} has no widget.`);
  const [content] = (await link.request<ReadResourceResult>("resources/read", { uri })).contents;
  if (content?.mimeType !== RESOURCE_MIME_TYPE) {
    throw new Error(
      `${uri} has the MIME type ${content?.mimeType}. Hosts render only ${RESOURCE_MIME_TYPE}.`,
    );
  }
  const html =
    "text" in content
      ? content.text
      : new TextDecoder().decode(Uint8Array.from(atob(content.blob), (byte) => byte.charCodeAt(0)));
  return {
    html,
    meta: (content._meta?.ui ?? (await listedMeta(link, uri))) as McpUiResourceMeta | undefined,
  };
}

/** A server may declare the CSP on the resource's listing instead of its content. Listing is optional. */
async function listedMeta(link: Link, uri: string) {
  const listing = await link.request<ListResourcesResult>("resources/list").catch(() => undefined);
  return listing?.resources.find((resource) => resource.uri === uri)?._meta?.ui;
}
