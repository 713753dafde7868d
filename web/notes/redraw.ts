import { useReducer } from "react";

/** A function that renders the component again, for state that lives in Yjs or CodeMirror. */
export const useRedraw = (): (() => void) => useReducer((count: number) => count + 1, 0)[1];
