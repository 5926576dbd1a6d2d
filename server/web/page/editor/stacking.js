/** Changes to the stack: adding, hiding, reordering, grouping, duplicating and removing layers. */
import { say } from "../shared/dom.js";
import { isOff } from "../shared/values.js";
import { enter } from "./consequences.js";
import { assign, isInFlow, titleOf } from "./scene.js";
import { edit, selected, state } from "./store.js";

/**
 * @typedef {import("./scene.js").Entry} Entry
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {{group: Layer | undefined, index: number}} Gap A place among a group's layers, or the scene's.
 */

/** @param {Entry} entry */
export const indexOf = ({ layer, siblings }) => siblings.indexOf(layer);

/** Where a new layer goes: into the selected group, or the selected layer's. */
export function receivingGroup() {
  const entry = selected();
  return entry?.layer.layers ? entry.layer : entry?.groups.at(-1);
}

/**
 * Within an edit. An empty canvas keeps the size at which it was shown, rather than take the layer's.
 * @param {import("./scene.js").Scene} scene
 * @param {Layer} layer
 * @param {import("../shared/values.js").Size} size
 */
export function insert(scene, layer, size = state.canvas) {
  const group = receivingGroup();
  if (scene.layers.length === 0) {
    /* The next of several files may come before the next preview. */
    state.canvas = size;
    const { layers, canvas } = scene;
    assign(scene, { layers: undefined });
    assign(scene, { canvas: { ...size, ...canvas }, layers });
  }
  enter(layer, group);
  (group ?? scene).layers.push(layer);
  return layer;
}

/** @param {Layer} layer */
export function toggle(layer) {
  edit(() => {
    assign(layer, { visible: isOff(layer.visible) ? undefined : false });
    return layer;
  });
}

/**
 * @param {Entry} entry
 * @param {Gap} gap As it is before the layer is taken out.
 */
export function put(entry, { group, index }) {
  edit((scene) => {
    const { layers } = group ?? scene;
    const from = indexOf(entry);
    if (layers !== entry.siblings) enter(entry.layer, group);
    entry.siblings.splice(from, 1);
    layers.splice(layers === entry.siblings && index > from ? index - 1 : index, 0, entry.layer);
    return entry.layer;
  });
}

/** @param {number} step 1 is up. */
export function restack(step) {
  const entry = selected();
  const passed = entry?.siblings[indexOf(entry) + step];
  if (!entry || !passed) return;
  put(entry, { group: entry.groups.at(-1), index: indexOf(entry) + (step > 0 ? 2 : -1) });
  say(`${titleOf(entry.layer)} is now ${step > 0 ? "above" : "below"} ${titleOf(passed)}.`);
}

/** Puts the selected layer in a new group. In a layout, that has one too, so as to take only the layer's room. */
export function wrap() {
  const entry = selected();
  if (!entry) return;
  const group = { name: "Group", ...(isInFlow(entry) && { layout: "row" }), layers: [entry.layer] };
  edit((scene) => {
    /* The canvas may have had its size from this layer. */
    if (entry.layer === scene.layers[0] && !group.layout) scene.canvas = { ...state.canvas, ...scene.canvas };
    entry.siblings.splice(indexOf(entry), 1, group);
    return group;
  });
}

export function duplicate() {
  const entry = selected();
  if (!entry) return;
  const copy = { ...structuredClone(entry.layer), name: `${titleOf(entry.layer)} copy` };
  edit(() => {
    entry.siblings.splice(indexOf(entry) + 1, 0, copy);
    return copy;
  });
}

export function remove() {
  const entry = selected();
  if (!entry || !state.editable) return;
  const index = indexOf(entry);
  edit(() => {
    entry.siblings.splice(index, 1);
    return entry.siblings[Math.max(index - 1, 0)] ?? entry.groups.at(-1);
  });
  say(`Removed ${titleOf(entry.layer)}.`);
}
