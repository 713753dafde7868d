// Kept apart from site-tools.ts, so that only a view with tools of its own carries the validator.
import { type Schema, Validator } from "@cfworker/json-schema";
import { ToolError } from "./errors";
import { offerTool } from "./site-tools";
import type { Json, SiteTool } from "./types";

function innermostProblem(schema: Schema, input: unknown) {
  try {
    return new Validator(structuredClone(schema), "2020-12").validate(input).errors.at(-1);
  } catch (error) {
    // The validator writes each key into a URI, which a lone surrogate cannot be part of.
    throw error instanceof URIError ? new ToolError("invalid_input", "Names must be valid Unicode.") : error;
  }
}

/** The browser validates nothing and fills in no defaults. */
function checked(schema: Schema, input: unknown): Json {
  const problem = innermostProblem(schema, input);
  if (problem) {
    const field = decodeURI(problem.instanceLocation.slice(2)).replaceAll("/", ".");
    const reason = problem.keyword === "false" ? "There is no such argument." : problem.error;
    throw new ToolError("invalid_input", field ? `${field}: ${reason}` : reason);
  }
  const defaults = Object.entries(schema.properties ?? {}).flatMap(([name, property]) =>
    typeof property === "object" && "default" in property ? [[name, structuredClone(property.default)]] : [],
  );
  return { ...Object.fromEntries(defaults), ...(input as Json) };
}

/** Offer agents a tool that lives in the page alone. Returns how to withdraw it. */
export function registerSiteTool<Args = Json>(tool: SiteTool<Args>): () => void {
  const { name, title, description, readOnly = false, untrusted = false, consequential = false } = tool;
  const inputSchema: Schema = {
    type: "object",
    properties: {},
    additionalProperties: false,
    ...tool.inputSchema,
  };
  const annotations = {
    readOnlyHint: readOnly,
    untrustedContentHint: untrusted,
    consequentialHint: consequential,
  };
  return offerTool({ name, title, description, inputSchema, annotations }, async (input, signal) =>
    tool.execute(checked(inputSchema, input) as Args, { signal }),
  );
}
