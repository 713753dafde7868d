import { context, session, viewState } from "./state";
import { surface, teardowns } from "./surface";
import type { DisplayMode, HostContext, Json, ResultFile, Session } from "./types";

/** What a view asks of its surroundings. A request resolves to false where it is refused or has no meaning. */
export const host = {
  get context(): HostContext {
    return context.get();
  },

  get session(): Session {
    return session.get();
  },

  /** Run `listener` when the context, the session or the view state changes. Returns how to stop. */
  subscribe(listener: () => void): () => void {
    const subscriptions = [context, session, viewState].map((each) => each.subscribe(listener));
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  },

  get viewState(): Json {
    return viewState.get();
  },

  /** Merge `changes` into what the view gets back when it is next shown. */
  setViewState(changes: Json): void {
    viewState.set(changes);
    surface.saveViewState(viewState.get());
  },

  /** Open an http, https or mailto link outside the view. */
  async openLink(url: string): Promise<boolean> {
    let link: URL;
    try {
      link = new URL(url, context.get().surface === "page" ? location.href : undefined);
    } catch {
      return false;
    }
    return /^(https?|mailto):$/.test(link.protocol) && surface.openLink(link.href);
  },

  /** Send a follow-up message to the chat, as the person. */
  sendMessage: (text: string): Promise<boolean> => surface.sendMessage(text),

  /** Tell the model what the person is looking at. Each call replaces the last. */
  setModelContext: (text: string, data?: Json): Promise<boolean> => surface.setModelContext(text, data),

  /** Resolves to the mode that the view is in afterwards. */
  async requestDisplayMode(mode: DisplayMode): Promise<DisplayMode> {
    await surface.requestDisplayMode(mode);
    return context.get().displayMode;
  },

  download: (name: string, mimeType: string, text: string): Promise<boolean> =>
    surface.download(name, mimeType, text),

  /** Save one of `filesOf(result)`. A plain link does nothing in a widget's sandbox. */
  saveFile: async (file: ResultFile): Promise<boolean> =>
    /^(https?|data):/.test(file.url) && surface.saveFile(file),

  /** Run `listener` before the view goes away. A widget's host waits for it; a closing page does not. */
  onTeardown(listener: () => unknown): () => void {
    teardowns.add(listener);
    return () => void teardowns.delete(listener);
  },
};
