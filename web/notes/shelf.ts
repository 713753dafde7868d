// What this browser keeps: an index of each account's documents, and the editor's page for when the
// server is down. y-indexeddb keeps the documents themselves. The service worker uses this file too.
import { BASE } from "./address";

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
  /** The only unsent change is a move to the trash. */
  onlyTrashed?: boolean;
}

/** Whether the document itself is here, and not just listed. */
export const hasCopy = ({ version, unsent }: Entry) => version !== "" || unsent !== "";

/** Differs whenever the copy's text does. */
export const stampOf = ({ version, unsent }: Entry) => `${version}/${unsent}`;

const NAME = "bothways-notes";
/** Two apps under different path prefixes share an origin's storage, and must not share documents. */
export const STORAGE = NAME + encodeURIComponent(BASE);
export const SIGN_OUTS = `${STORAGE}/sign-outs`;

export const databaseOf = (user: string, id: string) => `${STORAGE}/${encodeURIComponent(user)}/${id}`;

/** A function that runs a transaction on a database with one store, whose keys are a user and an id. */
function database(name: string) {
  let opened: Promise<IDBDatabase> | undefined;
  return async <Result>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<Result>) => {
    opened ??= new Promise((resolve, reject) => {
      const request = indexedDB.open(name);
      request.onupgradeneeded = () =>
        request.result.createObjectStore("entries", { keyPath: ["user", "id"] });
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    const transaction = (await opened).transaction("entries", mode);
    const request = use(transaction.objectStore("entries"));
    return new Promise<Result>((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  };
}

const transact = database(STORAGE);
/** Plain texts, so that a search need not open every document's own database. */
const transactTexts = database(`${STORAGE}-texts`);

export const keepText = (entry: Entry, text: string) =>
  transactTexts("readwrite", (store) =>
    store.put({ user: entry.user, id: entry.id, stamp: stampOf(entry), text }),
  );

export async function keptText(entry: Entry): Promise<string | undefined> {
  const kept = await transactTexts("readonly", (store) => store.get([entry.user, entry.id]));
  return kept?.stamp === stampOf(entry) ? kept.text : undefined;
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
  await transactTexts("readwrite", (store) => store.delete([user, id]));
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
  if (isEditor) await (await caches.open(STORAGE)).put(`${BASE}/`, response);
  else await forgetPage();
  return isEditor;
}

export const keptPage = () => caches.match(`${BASE}/`, { cacheName: STORAGE, ignoreVary: true });

export const forgetPage = async () => globalThis.caches?.delete(STORAGE);
