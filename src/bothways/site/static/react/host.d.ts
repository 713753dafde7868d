import type { DisplayMode, HostContext, Json, ResultFile, Session } from "./types.js";
/** What a view asks of its surroundings. A request resolves to false where it is refused or has no meaning. */
export declare const host: {
    readonly context: HostContext;
    readonly session: Session;
    /** Run `listener` when the context, the session or the view state changes. Returns how to stop. */
    subscribe(listener: () => void): () => void;
    readonly viewState: Json;
    /** Merge `changes` into what the view gets back when it is next shown. */
    setViewState(changes: Json): void;
    /** Open an http, https or mailto link outside the view. */
    openLink(url: string): Promise<boolean>;
    /** Send a follow-up message to the chat, as the person. */
    sendMessage: (text: string) => Promise<boolean>;
    /** Tell the model what the person is looking at. Each call replaces the last. */
    setModelContext: (text: string, data?: Json) => Promise<boolean>;
    /** Resolves to the mode that the view is in afterwards. */
    requestDisplayMode(mode: DisplayMode): Promise<DisplayMode>;
    download: (name: string, mimeType: string, text: string) => Promise<boolean>;
    /** Save one of `filesOf(result)`. A plain link does nothing in a widget's sandbox. */
    saveFile: (file: ResultFile) => Promise<boolean>;
    /** Run `listener` before the view goes away. A widget's host waits for it; a closing page does not. */
    onTeardown(listener: () => unknown): () => void;
};
