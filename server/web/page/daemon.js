/** Requests to the daemon. Paths are relative, so that a proxy may serve it under a prefix. */
import { askForKey, key, keyHeaders } from "./key.js";
import { uploadsIn } from "./uploads.js";

/** @typedef {{title: string, message: string, status?: number, pointer?: string}} Problem What is thrown. */

/** Of a browser's six connections, some are left for the preview. */
const BACKGROUND_REQUESTS = 3;

/** @type {(fields: Problem) => Error & Problem} */
const problem = (fields) => Object.assign(new Error(), fields);

/** @param {Response} response */
async function problemIn(response) {
  const { status } = response;
  const body = await response.json().catch(() => ({}));
  const message = body.detail ?? `Something other than blendd answered, with status ${status}.`;
  return problem({ status, title: body.title ?? "Request failed", message, pointer: body.pointer });
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>} One that succeeded.
 */
export async function call(path, options = {}) {
  const sentKey = key;
  const response = await fetch(path, { ...options, headers: keyHeaders() }).catch(() => {
    throw problem({ title: "No answer", message: "blendd did not reply. Is it still running?" });
  });
  if (response.ok) return response;
  const refusal = await problemIn(response);
  const keyIsWrong = refusal.status === 403 && refusal.message.startsWith("The Bearer key");
  if (refusal.status !== 401 && !keyIsWrong) throw refusal;
  if (key === sentKey) await askForKey(keyIsWrong ? refusal.message : "");
  return call(path, options);
}

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export const callForJson = async (path, options) => (await call(path, options)).json();

/** @type {(path: string) => string} */
export const escapePath = (path) => path.split("/").map(encodeURIComponent).join("/");

/**
 * The text goes as it is, so that the lines and columns in an error are the editor's.
 * @param {string} text
 * @param {AbortSignal} [signal]
 */
export async function composite(text, signal) {
  const form = new FormData();
  form.append("scene", text);
  const uploads = uploadsIn(text);
  for (const [name, file] of uploads) form.append(name, file, name);
  const start = performance.now();
  const response = await call("v1/composite", { method: "POST", body: uploads.length ? form : text, signal });
  const blob = await response.blob();
  const serverMilliseconds = Number(response.headers.get("Server-Timing")?.match(/total;dur=([\d.]+)/)?.[1]);
  return {
    blob,
    format: blob.type.replace("image/", ""),
    serverMilliseconds,
    milliseconds: performance.now() - start,
  };
}

/**
 * Works through the items a few at a time, until the signal says to stop.
 * @template Item
 * @param {Item[]} items
 * @param {AbortSignal} signal
 * @param {(item: Item) => Promise<void>} work
 */
export async function inBackground(items, signal, work) {
  const waiting = items.values();
  const worker = async () => {
    for (const item of waiting) if (!signal.aborted) await work(item);
  };
  await Promise.all(Array.from({ length: BACKGROUND_REQUESTS }, worker));
}
