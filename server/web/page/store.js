/** The one copy of what is being edited, its history, and word of its changes. */
import { usualKey } from "./facts.js";
import { formatJson } from "./format.js";
import { entriesOf, holdsLayers, parseScene } from "./scene.js";

/**
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {"scene" | "selection" | "result" | "footprints"} Change
 * @typedef {{text: string, selection: string}} Snapshot
 */

const MAX_UNDOS = 200;

export const state = {
  /** What is sent to the daemon. */
  text: "",
  /** False while the text is not a scene; `scene` and `entries` are then those of the last that was. */
  editable: false,
  /** @type {Scene} */
  scene: { layers: [] },
  /** @type {import("./scene.js").Entry[]} */
  entries: [],
  /** The selected layer's pointer. */
  selection: "",
  /** @type {import("./daemon.js").Problem | undefined} What the daemon has against the text. */
  problem: undefined,
  /** @type {import("./scene.js").Size} As last rendered. */
  canvas: { width: 1, height: 1 },
  /** @type {Snapshot[]} */
  past: [],
  /** @type {Snapshot[]} */
  future: [],
};

const changes = new EventTarget();

/** @type {unknown} */
let lastGesture;

/**
 * @param {Change[]} names
 * @param {() => void} listener
 */
export function on(names, listener) {
  for (const name of names) changes.addEventListener(name, () => listener());
}

/** @param {Change} name */
export const announce = (name) => changes.dispatchEvent(new Event(name));

export const selected = () => state.entries.find((entry) => entry.pointer === state.selection);

/** Where the problem is, spelt as the keys of `state.scene` are. */
export const problemPointer = () => (state.problem?.pointer ?? "").split("/").map(usualKey).join("/");

/** @param {string} pointer */
export function select(pointer) {
  state.selection = pointer;
  lastGesture = undefined;
  announce("selection");
}

/** @param {Snapshot} snapshot */
export function load({ text, selection }) {
  const scene = parseScene(text);
  Object.assign(state, { text, selection, editable: holdsLayers(scene) });
  if (state.editable) Object.assign(state, { scene, entries: entriesOf(scene) });
  if (!selected()) state.selection = state.entries[0]?.pointer ?? "";
  announce("scene");
}

/**
 * @param {string} text
 * @param {unknown} [gesture] Changes in a row by the same gesture are undone together.
 */
export function setText(text, gesture, selection = state.selection) {
  if (text !== state.text) {
    if (!gesture || gesture !== lastGesture)
      state.past = [...state.past.slice(1 - MAX_UNDOS), { text: state.text, selection: state.selection }];
    state.future = [];
    lastGesture = gesture;
  }
  load({ text, selection });
}

/**
 * Does nothing while the text is not a scene, so that no typing is lost.
 * @param {(scene: Scene) => Layer | void} change Works in place, and may return the layer to select.
 * @param {unknown} [gesture]
 */
export function edit(change, gesture) {
  if (!state.editable) return;
  const layer = change(state.scene);
  const pointer = layer && entriesOf(state.scene).find((entry) => entry.layer === layer)?.pointer;
  setText(formatJson(state.scene), gesture, pointer || state.selection);
}

/**
 * @param {Snapshot[]} from
 * @param {Snapshot[]} to
 */
function travel(from, to) {
  const snapshot = from.pop();
  if (!snapshot) return;
  to.push({ text: state.text, selection: state.selection });
  lastGesture = undefined;
  load(snapshot);
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);
