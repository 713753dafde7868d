// The two site tools that need the page. The other three are the server's.
import { call, registerSiteTool, ToolError } from "bothways";
import { navigate, prefix, targetOf } from "./router";

const MAX_SELECTION = 4000;

function place() {
  return {
    path: location.pathname.slice(prefix.length) + location.search + location.hash,
    url: location.href,
    title: document.title,
  };
}

/** The heading above the selection, or else above what is at the top of the window. */
function currentHeading(selection: Range | undefined) {
  const headings = [...document.querySelectorAll<HTMLElement>("article :is(h1, h2, h3, h4, h5, h6)[id]")];
  const heading = headings.findLast((each) =>
    selection
      ? selection.comparePoint(each, 0) < 0 || each.contains(selection.startContainer)
      : each.offsetParent && each.getBoundingClientRect().top < innerHeight / 4,
  );
  return heading ? { heading: heading.textContent, anchor: heading.id } : null;
}

function lookupContext() {
  const selection = getSelection();
  const text = selection?.toString().trim() ?? "";
  const characters = [...text];
  return {
    ...place(),
    section: currentHeading(text ? selection?.getRangeAt(0) : undefined),
    selected_text: characters.slice(0, MAX_SELECTION).join(""),
    selection_truncated: characters.length > MAX_SELECTION,
  };
}

async function navigateToPage({ path }: { path: string }) {
  // The server knows every name of a page, and refuses other sites. A search page is not among its pages.
  const isSearch = /^\/_docs\/search(\?|$)/.test(path);
  const route = isSearch ? path : ((await call("lookup_page", { path })) as { path: string }).path;
  const url = new URL(prefix + route, location.origin);
  const shown = await navigate(url).catch((error) => {
    if (error.name !== "AbortError") return false;
    throw new ToolError("conflict", "The person went to another page meanwhile. Call lookup_context.");
  });
  if (!shown) throw new ToolError("unavailable", "The page could not be loaded. Try again in a moment.");
  if (url.hash && !targetOf(url)) {
    throw new ToolError(
      "not_found",
      `The page is open at its top, because it has no ${url.hash}. Call lookup_page.`,
    );
  }
  return place();
}

export function registerPageTools(): void {
  registerSiteTool({
    name: "lookup_context",
    title: "See what the person is reading",
    description:
      "See which page of the documentation the person has open, which section they are at, and the text " +
      "they have selected. Use it when they say 'this page' or 'this'.",
    readOnly: true,
    untrusted: true,
    execute: lookupContext,
  });
  registerSiteTool({
    name: "navigate_to_page",
    title: "Open a page",
    description: "Open a page of this documentation, or a custom guide, in the person's tab. This site only.",
    inputSchema: {
      type: "object",
      properties: {
        path: {
          type: "string",
          minLength: 1,
          maxLength: 2000,
          description:
            "A route (/setup), a URL on this site or a file name. Add #anchor to scroll to a section.",
        },
      },
      required: ["path"],
      additionalProperties: false,
    },
    execute: navigateToPage,
  });
}
