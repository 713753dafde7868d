/** A failure in the one shape that every surface uses. */
export class ToolError extends Error {
  override name = "ToolError";
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** An unexpected exception is logged, and its text is kept from the caller. */
export function toToolError(error: unknown): ToolError {
  if (error instanceof ToolError) return error;
  if (error instanceof DOMException && error.name === "AbortError") {
    return new ToolError("unavailable", "The call was cancelled. Check whether it took effect.");
  }
  console.error(error);
  return new ToolError("internal", "Something went wrong in the page.");
}

export const notReadOnly = (name: string) =>
  new ToolError("invalid_input", `${name} is not read-only, so it cannot be a query. Use useAction or call.`);
