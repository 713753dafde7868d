type HeaderValues = Record<string, string | null | undefined>;
export interface PageOptions {
    /** The headers that say who is signed in. It is called before each request and twice a second. */
    headers?: () => HeaderValues | null | undefined | Promise<HeaderValues | null | undefined>;
    /** The path that the app is served under, such as "/shop". The script tag and the app's own views know it. */
    basePath?: string;
}
/** Tells the server to go by the site's own login alone, and not by the cookie from `syncCookie`. */
export declare const OWN_HEADERS: {
    "Bothways-Own-Headers": string;
};
/** Tell the client about the site that it runs on. A widget ignores it. */
export declare function configure({ headers, basePath }: PageOptions): void;
export declare const hasSiteHeaders: () => boolean;
/** The headers as they were last read. */
export declare const siteHeaders: () => Record<string, string>;
export declare function onHeadersChange(listener: () => void): void;
/** Ask the site's function again. One that throws, as token libraries do for a stranger, gives no headers. */
export declare function readHeaders(): Promise<void> | undefined;
/** Trade the headers for a brief cookie, since a WebSocket or a navigation cannot carry them. */
export declare function syncCookie(): Promise<boolean>;
/** Resolves, once no trade is under way, to whether the last one worked. */
export declare const cookieSynced: () => Promise<boolean>;
export {};
