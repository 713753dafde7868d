import type { FileArgument, Json, ResultFile } from "./types";

/** Kept beside the data and not in it, so that the data still fits the tool's output schema. */
const attached = new WeakMap<object, ResultFile[]>();

export function withFiles(data: Json, files: ResultFile[] | undefined): Json {
  if (files?.length) attached.set(data, files);
  return data;
}

/** The files of the `Reply` that this data came in. Pass the data itself, not a copy. */
export const filesOf = (data: unknown): ResultFile[] => attached.get(data as object) ?? [];

/** Read a chosen or dropped file, or a Blob with a name, for a tool's `File` argument. */
export function toFileArgument(file: Blob, name = (file as File).name ?? "file"): Promise<FileArgument> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const base64 = String(reader.result).split(";base64,")[1] ?? "";
      resolve({ name, base64, ...(file.type && { media_type: file.type }) });
    };
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file.slice()); // without its type, which could hold the separator
  });
}
