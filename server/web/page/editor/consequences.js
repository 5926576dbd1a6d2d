/** What else must change with a key, so that no choice in a field leaves the scene wrong or the layer astray. */
import { fold, isOn } from "../shared/values.js";
import { assign, isInFlow } from "./scene.js";

/**
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {import("./scene.js").Scene} Scene
 */

/** The keys that need a `layout`. */
export const LAYOUT_KEYS = ["columns", "justify", "align", "gap", "wrap"];

/** @type {(owner: Layer, keys: string[]) => void} */
const drop = (owner, keys) => keys.forEach((key) => delete owner[key]);

/**
 * A layer that comes into a layout is placed by it.
 * @param {Layer} layer
 * @param {Layer | undefined} group
 */
export function enter(layer, group) {
  if (group?.layout && !isOn(layer.absolute)) drop(layer, ["anchor", "x", "y"]);
}

/** @type {Record<string, (entry: import("./scene.js").Entry, before: unknown) => void>} */
const OF_LAYER_KEYS = {
  blend: ({ layer }) => typeof layer.blend === "object" || drop(layer, ["fragment", "pass", "properties"]),
  anchor: ({ layer }) => drop(layer, ["x", "y"]),
  absolute: (entry) => isInFlow(entry) && enter(entry.layer, entry.groups.at(-1)),
  layout({ layer }, before) {
    if (!layer.layout) drop(layer, LAYOUT_KEYS);
    assign(layer, { columns: fold(layer.layout) === "grid" ? (layer.columns ?? 2) : undefined });
    if (!before) for (const member of layer.layers) enter(member, layer);
  },
};

/**
 * Within an edit, once the key has its new value.
 * @param {import("./scene.js").Entry} entry
 * @param {string} key
 * @param {unknown} before
 */
export const followLayerKey = (entry, key, before) => OF_LAYER_KEYS[key]?.(entry, before);

/** @param {Scene} scene Within an edit, once its format has changed. */
export function followFormat({ output }) {
  drop(output, ["lossless", "depth", "colors", "dither", "animate", ...(output.format ? [] : ["quality"])]);
}
