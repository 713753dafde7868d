import type { FileArgument, Json, ResultFile } from "./types.js";
export declare function withFiles(data: Json, files: ResultFile[] | undefined): Json;
/** The files of the `Reply` that this data came in. Pass the data itself, not a copy. */
export declare const filesOf: (data: unknown) => ResultFile[];
/** Read a chosen or dropped file, or a Blob with a name, for a tool's `File` argument. */
export declare function toFileArgument(file: Blob, name?: string): Promise<FileArgument>;
