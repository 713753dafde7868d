import type { Json, SiteTool } from "./types.js";
/** Offer agents a tool that lives in the page alone. Returns how to withdraw it. */
export declare function registerSiteTool<Args = Json>(tool: SiteTool<Args>): () => void;
