/** A scene as data: reading it, and finding and copying its layers. */
import { contentKeys, usualKey } from "../shared/schema.js";
import { asText, isObject, isOn } from "../shared/values.js";

/**
 * @typedef {Record<string, any>} Layer Its values are whatever the user typed.
 * @typedef {Record<string, any>} Scene
 *
 * @typedef {object} Entry A layer, and where it is.
 * @property {Layer} layer
 * @property {string} pointer
 * @property {Layer[]} siblings The array that holds it.
 * @property {Layer[]} groups Those around it, from the outermost in.
 */

/** What these hold is the user's own, names and nulls included. */
const EXACT_KEYS = ["variables", "palette", "properties"];

/** @type {(object: object, change: (key: string, value: any) => [string, unknown]) => object} */
const mapMembers = (object, change) =>
  Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) => (value === null ? [] : [change(key, value)])),
  );

/** @type {(value: any) => any} */
function withUsualKeys(value) {
  if (Array.isArray(value)) return value.map(withUsualKeys);
  if (!isObject(value)) return value;
  return mapMembers(value, (written, inner) => {
    const key = usualKey(written);
    if (key === "images" && isObject(inner))
      return [key, mapMembers(inner, (name, image) => [name, withUsualKeys(image)])];
    return [key, EXACT_KEYS.includes(key) ? inner : withUsualKeys(inner)];
  });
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

/** @type {(layer: Layer) => string} The key that has its content. */
export const contentOf = (layer) => contentKeys().find((key) => key in layer) ?? "image";

/** @param {Layer} layer */
export const kindOf = (layer) => contentOf(layer).replace("layers", "group").replace("qr", "QR code");

/** @param {Layer} layer */
export function titleOf(layer) {
  const { name, text, image, qr } = layer;
  const words = Array.isArray(text) ? text.map((run) => asText(run?.text ?? run)).join("") : text;
  return asText(
    name || words || image?.asset || image?.ref || image?.sprite || qr || layer.layout || kindOf(layer),
  ).slice(0, 200);
}

/** @type {(entry: Entry) => boolean} Whether its group's layout places it. */
export const isInFlow = ({ layer, groups }) => Boolean(groups.at(-1)?.layout) && !isOn(layer.absolute);

/** @type {(value: unknown) => boolean} Whether a template fills it. */
export const isVariable = (value) => typeof value === "string" && value.includes("{{");

/**
 * Every key and value, however deep. An item of a list has the list's key.
 * @type {(value: unknown, key?: string) => [string, unknown][]}
 */
export function leavesOf(value, key = "") {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, key));
  return value && typeof value === "object"
    ? Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, name))
    : [[key, value]];
}

/**
 * Gives an object these keys, and takes away those that are undefined.
 * @param {Record<string, unknown>} owner
 * @param {Record<string, unknown>} keys
 */
export function assign(owner, keys) {
  for (const [key, value] of Object.entries(keys)) {
    if (value === undefined) delete owner[key];
    else owner[key] = value;
  }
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
