/** A scene as data: reading it, and finding and copying its layers. */
import { fold, usualKey } from "./facts.js";

/**
 * @typedef {Record<string, any>} Layer Its values are whatever the user typed.
 * @typedef {Record<string, any>} Scene
 * @typedef {{width: number, height: number}} Size
 *
 * @typedef {object} Entry A layer, and where it is.
 * @property {Layer} layer
 * @property {string} pointer
 * @property {Layer[]} siblings The array that holds it.
 * @property {Layer[]} groups Those around it, from the outermost in.
 */

/** @type {(value: unknown) => boolean} */
export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

/**
 * @param {any} value
 * @param {boolean} exact The keys are the user's own names.
 * @returns {any}
 */
function withUsualKeys(value, exact = false) {
  if (Array.isArray(value)) return value.map((item) => withUsualKeys(item));
  if (!isObject(value)) return value;
  const members = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(
    members.map(([key, inner]) => [
      exact ? key : usualKey(key),
      withUsualKeys(inner, !exact && fold(key) === "images"),
    ]),
  );
}

/**
 * @param {string} text
 * @returns {any} Undefined if it is not JSON.
 */
export function parseScene(text) {
  try {
    return withUsualKeys(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

/**
 * Whether the controls can work on it; the rest of what may be wrong is for the daemon to say.
 * @type {(value: any) => boolean}
 */
export const holdsLayers = (value) =>
  Array.isArray(value?.layers) &&
  value.layers.every(
    (/** @type {any} */ layer) => isObject(layer) && (!("layers" in layer) || holdsLayers(layer)),
  );

/**
 * From the top down, with a group before its layers.
 * @param {Scene | Layer} parent
 * @param {Layer[]} groups
 * @returns {Entry[]}
 */
export function entriesOf(parent, base = "", groups = []) {
  /** @type {Layer[]} */
  const siblings = parent.layers ?? [];
  const branches = siblings.map((layer, index) => {
    const pointer = `${base}/layers/${index}`;
    return [{ layer, pointer, siblings, groups }, ...entriesOf(layer, pointer, [...groups, layer])];
  });
  return branches.reverse().flat();
}

/** @param {Layer} layer */
export const kindOf = (layer) =>
  "layers" in layer ? "group" : (["fill", "text"].find((key) => key in layer) ?? "image");

/** @type {(value: unknown) => string} */
export const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));

/** @param {Layer} layer */
export const titleOf = (layer) =>
  asText(layer.name || layer.text || layer.image?.asset || layer.image?.ref || kindOf(layer)).slice(0, 200);

/** @param {unknown} value */
export const isOff = (value) => ["false", "0"].includes(fold(asText(value)));

/**
 * @param {unknown} value A number, or text such as "12px" or "25%".
 * @param {number} whole What 100% is.
 * @returns {number} NaN for anything else.
 */
export function amountOf(value, whole = 1) {
  const text = asText(value).trim();
  return text.endsWith("%") ? (parseFloat(text) * whole) / 100 : parseFloat(text);
}

/**
 * A copy of the scene's layers in which one is replaced.
 * @param {Scene} scene
 * @param {Entry} entry
 * @param {Layer} replacement
 * @returns {Layer[]}
 */
export function layersWith(scene, entry, replacement) {
  /** @type {(layer: Layer) => Layer} */
  const copy = (layer) => {
    if (layer === entry.layer) return replacement;
    return entry.groups.includes(layer) ? { ...layer, layers: layer.layers.map(copy) } : layer;
  };
  return scene.layers.map(copy);
}

/** @param {number} side The `output` keys that shrink a picture to fit a square. */
export const within = (side) => ({ width: side, height: side, fit: "inside" });
