/** The browser's own store of work. Each visit has a record, so that tabs never overwrite each other's. */

/**
 * @typedef {import("./store.js").Work} Work
 * @typedef {{id: string, time: number, steps: Work[]}} Visit Its last step is the work as it was left.
 * @typedef {Omit<Work, "uploads"> & {uploads: [string, string][]}} StoredWork With its files' ids.
 * @typedef {{id: string, time: number, steps: StoredWork[]}} StoredVisit
 */

const MAX_VISITS = 24;

/** @type {WeakMap<File, string>} A file is stored once, however many steps and visits have it. */
const ids = new WeakMap();

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** @type {<Result>(request: IDBRequest<Result>) => Promise<Result>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function openDatabase() {
  const opening = indexedDB.open("blendd", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("visits", { keyPath: "id" });
    opening.result.createObjectStore("files");
  };
  return resultOf(opening);
}

/** @param {IDBTransactionMode} mode */
async function transact(mode) {
  const transaction = (await (opened ??= openDatabase())).transaction(["visits", "files"], mode);
  const done = new Promise((resolve, reject) =>
    Object.assign(transaction, { oncomplete: resolve, onabort: reject }),
  );
  return { visits: transaction.objectStore("visits"), files: transaction.objectStore("files"), done };
}

/** @type {(visits: IDBObjectStore) => Promise<StoredVisit[]>} */
const newestFirst = async (visits) => (await resultOf(visits.getAll())).sort((a, b) => b.time - a.time);

/** @param {File} file */
function idOf(file) {
  if (!ids.has(file)) ids.set(file, newId());
  return String(ids.get(file));
}

/** @param {Visit} visit */
export async function putVisit(visit) {
  const { visits, files, done } = await transact("readwrite");
  const store = (/** @type {Work} */ work) => ({
    ...work,
    uploads: [...work.uploads].map(([name, file]) => [name, idOf(file)]),
  });
  visits.put({ ...visit, steps: visit.steps.map(store) });
  const known = new Set(await resultOf(files.getAllKeys()));
  for (const file of new Set(visit.steps.flatMap(({ uploads }) => [...uploads.values()])))
    if (!known.has(idOf(file))) files.put(file, idOf(file));
  await done;
}

/** @returns {Promise<Visit[]>} The newest first. Old ones, and files that none has, are dropped on the way. */
export async function takeVisits() {
  const { visits, files, done } = await transact("readwrite");
  const stored = await newestFirst(visits);
  for (const { id } of stored.splice(MAX_VISITS)) visits.delete(id);
  const used = new Set(
    stored.flatMap(({ steps }) => steps.flatMap(({ uploads }) => uploads.map(([, id]) => id))),
  );
  const [keys, contents] = await Promise.all([resultOf(files.getAllKeys()), resultOf(files.getAll())]);
  const filesById = new Map(keys.map((key, index) => [String(key), contents[index]]));
  for (const [id, file] of filesById) {
    if (used.has(id)) ids.set(file, id);
    else files.delete(id);
  }
  await done;
  const restore = (/** @type {StoredWork} */ work) => ({
    ...work,
    uploads: new Map(work.uploads.map(([name, id]) => [name, filesById.get(id)])),
  });
  return stored.map((visit) => ({ ...visit, steps: visit.steps.map(restore) }));
}

export async function forgetVisits() {
  const { visits, files, done } = await transact("readwrite");
  visits.clear();
  files.clear();
  await done;
}
