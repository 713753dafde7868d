/** Count the screen as behind until `work` ends. */
export declare function track(work: Promise<unknown>): void;
/** Resolves once every refetch, change listener and render under way is done, and those they start. */
export declare function settled(): Promise<void>;
