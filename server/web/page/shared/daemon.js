/** Requests to the daemon. Paths are relative, so that a proxy may serve it under a prefix. */
import { askForKey, declined, key, keyHeaders } from "./key.js";

/** @typedef {{title?: string, message: string, status?: number, pointer?: string}} Problem What is thrown. */

/** Of a browser's six connections, some are left for the main picture. */
const BACKGROUND_REQUESTS = 3;
const RETRY_MILLISECONDS = [300, 1500, 5000];
const SLOW_MILLISECONDS = 1000;

/** Has a "doubt" when a request is slow to be answered, or is not. */
export const requestEvents = new EventTarget();
const doubt = () => requestEvents.dispatchEvent(new Event("doubt"));

/** @type {(fields: Problem) => Error & Problem} */
const problem = (fields) => Object.assign(new Error(), fields);

/** @type {(thrown: unknown) => string} */
export const messageOf = (thrown) => /** @type {Problem} */ (thrown).message;

/** @type {(problem: Problem) => boolean} Whether the same request may succeed later. */
export const isPassing = ({ status = 500 }) => status >= 500;

/** @param {Response} response */
async function problemIn(response) {
  const { status } = response;
  const body = await response.json().catch(() => ({}));
  const message = body.detail ?? `Something other than blendd answered, with status ${status}.`;
  return problem({ status, title: body.title ?? "Request failed", message, pointer: body.pointer });
}

/**
 * A cached reply is always checked with the daemon, as an asset may have been overwritten.
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options) {
  const slow = setTimeout(doubt, SLOW_MILLISECONDS);
  try {
    return await fetch(path, { ...options, cache: "no-cache", headers: keyHeaders() });
  } catch {
    if (!options.signal?.aborted) doubt();
    throw problem({ title: "No answer", message: "blendd did not reply. Is it still running?" });
  } finally {
    clearTimeout(slow);
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>} One that succeeded.
 */
export async function call(path, options = {}) {
  const sentKey = key;
  const response = await send(path, options);
  if (response.ok) return response;
  const refusal = await problemIn(response);
  const keyIsWrong = refusal.status === 403 && refusal.message.startsWith("The Bearer key");
  if (refusal.status !== 401 && !keyIsWrong) throw refusal;
  if (key === sentKey && !declined) await askForKey(keyIsWrong ? refusal.message : "");
  if (declined) throw refusal;
  return call(path, options);
}

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export const callForJson = async (path, options) => (await call(path, options)).json();

/** @type {(path: string) => string} */
export const escapePath = (path) => path.split("/").map(encodeURIComponent).join("/");

/** @type {(values: Record<string, unknown>) => string} Leaves out what is empty. */
export const queryOf = (values) =>
  String(
    new URLSearchParams(
      Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
    ),
  );

/**
 * @param {string} path
 * @param {string} text The scene.
 * @param {Map<string, File>} uploads
 * @param {AbortSignal} [signal]
 */
export function postScene(path, text, uploads, signal) {
  const form = new FormData();
  if (uploads.size) form.append("scene", text);
  for (const [name, file] of uploads) form.append(name, file, name);
  return call(path, { method: "POST", body: uploads.size ? form : text, signal });
}

let running = 0;

/** @type {((value?: unknown) => void)[]} */
const waiting = [];

/**
 * @template Result
 * @param {AbortSignal} signal
 * @param {() => Promise<Result>} work
 */
async function inTurn(signal, work) {
  if (running < BACKGROUND_REQUESTS) running++;
  else await new Promise((resolve) => waiting.push(resolve));
  try {
    signal.throwIfAborted();
    return await work();
  } finally {
    if (waiting.length) waiting.shift()?.();
    else running--;
  }
}

/**
 * For small pictures: a few are fetched at a time, and one that fails for a passing reason is tried again.
 * @template Result
 * @param {AbortSignal} signal
 * @param {() => Promise<Result>} work
 * @returns {Promise<Result>}
 */
export async function inBackground(signal, work, pauses = RETRY_MILLISECONDS) {
  try {
    return await inTurn(signal, work);
  } catch (thrown) {
    if (signal.aborted || !pauses.length || !isPassing(/** @type {Problem} */ (thrown))) throw thrown;
    await new Promise((resolve) => setTimeout(resolve, pauses[0]));
    return inBackground(signal, work, pauses.slice(1));
  }
}
