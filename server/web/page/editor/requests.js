/** From the work to what the daemon is sent. */
import { postScene } from "../shared/daemon.js";
import { decodeImage } from "../shared/dom.js";
import { isObject, within } from "../shared/values.js";
import { formatJson } from "../shared/format.js";
import { valuesFor } from "./samples.js";
import { holdsLayers, parseScene } from "./scene.js";
import { state } from "./store.js";
import { usedBy } from "./uploads.js";

/**
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{text: string, uploads: Map<string, File>}} Request
 */

/**
 * Fills a template with its samples, and gives a size to a canvas that has neither one nor a layer to take it from.
 * @param {Scene} scene
 * @param {Record<string, unknown>} samples
 * @returns {Scene} The same object if it needs neither.
 */
export function completed(scene, samples = state.samples) {
  const variables = valuesFor(scene, samples);
  if (variables && JSON.stringify(variables) !== JSON.stringify(scene.variables))
    scene = { ...scene, variables };
  const isUnsized = scene.layers.length === 0 && !(scene.canvas?.width && scene.canvas?.height);
  return isUnsized ? { ...scene, canvas: { ...state.canvas, ...scene.canvas } } : scene;
}

/** @type {(scene: Scene, uploads?: Map<string, File>) => Request} */
export const requestOf = (scene, uploads = state.uploads) => ({
  text: JSON.stringify(scene),
  uploads: usedBy(uploads, scene),
});

/**
 * The text goes as it is whenever it can, so that the lines and columns in an error are the editor's.
 * @param {object} [output] Keys that replace the scene's own.
 * @returns {Request}
 */
export function presentRequest(output) {
  const written = state.editable ? state.scene : parseScene(state.text);
  let scene = holdsLayers(written) ? completed(written) : written;
  if (output && state.editable && isObject(scene.output ?? {}))
    scene = { ...scene, output: { ...scene.output, ...output } };
  return { text: scene === written ? state.text : formatJson(scene), uploads: usedBy(state.uploads, scene) };
}

/** @type {(scene: Scene) => string} One that is quick to write, and has alpha if the scene's own has. */
export const quickFormat = ({ output }) => (/jpe?g/i.test(output?.format) ? "jpeg" : "png");

/**
 * @param {Scene} scene
 * @param {number} side
 * @returns {Scene} As a still that fits a square.
 */
export function shrunk(scene, side, time = 0) {
  return {
    ...scene,
    output: { ...scene.output, ...within(side), ...stillAt(time || undefined), format: quickFormat(scene) },
  };
}

/** @param {number | undefined} time The `output` keys that ask for one moment. */
export const stillAt = (time) => ({ time, animate: undefined });

/** @type {(request: Request, signal?: AbortSignal) => Promise<Response>} */
export const composite = ({ text, uploads }, signal) => postScene("v1/composite", text, uploads, signal);

/** @type {(request: Request, signal?: AbortSignal) => Promise<HTMLImageElement>} */
export const draw = async (request, signal) => decodeImage(await (await composite(request, signal)).blob());

/** @type {(request: Request, signal?: AbortSignal) => Promise<{width: number, height: number, duration: number, layers: import("./store.js").Box[]}>} */
export const layOut = async ({ text, uploads }, signal) =>
  (await postScene("v1/layout", text, uploads, signal)).json();
