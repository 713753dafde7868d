// What this browser keeps: an index of each account's documents, and the editor's page for when the
// server is down. y-indexeddb keeps the documents themselves. The service worker uses this file too.

export interface Entry {
  user: string;
  id: string;
  title: string;
  trashed: boolean;
  updated: number;
  /** The server's version when the copy here was last brought up to date. Empty: never. */
  version: string;
  /** Set to a new value by every edit, and emptied once that edit has reached the server. */
  unsent: string;
}

const NAME = "bothways-notes";
export const SIGN_OUTS = `${NAME}/sign-outs`;

export const databaseOf = (user: string, id: string) => `${NAME}/${encodeURIComponent(user)}/${id}`;

let opened: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME);
    request.onupgradeneeded = () => request.result.createObjectStore("entries", { keyPath: ["user", "id"] });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return opened;
}

async function transact<Result>(
  mode: IDBTransactionMode,
  use: (store: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  const transaction = (await open()).transaction("entries", mode);
  const request = use(transaction.objectStore("entries"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const entriesOf = (user: string): Promise<Entry[]> =>
  transact("readonly", (store) => store.getAll(IDBKeyRange.bound([user], [user, []])));

/** Read and write in one transaction, because other tabs change the same entries. */
export async function changeEntry(
  user: string,
  id: string,
  change: (old: Entry) => Partial<Entry>,
): Promise<Entry> {
  let entry: Entry = { user, id, title: "", trashed: false, updated: 0, version: "", unsent: "" };
  await transact("readwrite", (store) => {
    const request = store.get([user, id]);
    request.onsuccess = () => {
      const old = request.result ?? entry;
      entry = { ...old, ...change(old) };
      store.put(entry);
    };
    return request;
  });
  return entry;
}

export async function removeCopy(user: string, id: string): Promise<void> {
  await transact("readwrite", (store) => store.delete([user, id]));
  indexedDB.deleteDatabase(databaseOf(user, id));
}

/** Remove every copy that the server has too. Typing that it lacks waits for its account to come back. */
export async function removeSentCopies(exceptUser?: string): Promise<void> {
  const entries: Entry[] = await transact("readonly", (store) => store.getAll());
  const sent = entries.filter(({ user, unsent }) => user !== exceptUser && !unsent);
  await Promise.all(sent.map(({ user, id }) => removeCopy(user, id)));
}

/** Keep the editor's page, which names the account. Returns false if the response is some other page. */
export async function keepPage(response: Response): Promise<boolean> {
  const isEditor = response.ok && (await response.clone().text()).includes(`<div id="${NAME}">`);
  if (isEditor) await (await caches.open(NAME)).put("/", response);
  else await forgetPage();
  return isEditor;
}

export const keptPage = () => caches.match("/", { cacheName: NAME, ignoreVary: true });

export const forgetPage = async () => globalThis.caches?.delete(NAME);
