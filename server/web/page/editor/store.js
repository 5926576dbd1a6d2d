/** The one copy of what is being edited, its history, and word of its changes. */
import { usualKey } from "../shared/schema.js";
import { formatJson } from "../shared/format.js";
import { entriesOf, holdsLayers, parseScene } from "./scene.js";

/**
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {"scene" | "selection" | "time" | "result" | "thumbnails" | "images"} Change
 * @typedef {{pointer: string, x: number, y: number, width: number, height: number}} Box As /v1/layout gives it.
 *
 * @typedef {object} Work All that the user has made. Its parts are replaced, never changed.
 * @property {string} text
 * @property {Map<string, File>} uploads By the names that the text refers to them with.
 * @property {Record<string, unknown>} samples Values with which a template is tried.
 * @property {string} selection The selected layer's pointer.
 */

const MAX_UNDOS = 200;

/** @type {Work} */
export const NO_WORK = { text: "", uploads: new Map(), samples: {}, selection: "" };

export const state = {
  ...NO_WORK,
  /** False while the text is not a scene; `scene` and `entries` are then those of the last that was. */
  editable: false,
  /** @type {Scene} */
  scene: { layers: [] },
  /** @type {import("./scene.js").Entry[]} */
  entries: [],
  /** @type {import("../shared/daemon.js").Problem | undefined} What the daemon has against the text. */
  problem: undefined,
  /** True from a keystroke in a field until its value is finished. */
  typing: false,
  /** True while a problem is not shown, as it may come of a half-typed value. */
  withheld: false,
  /** @type {import("../shared/values.js").Size} As last rendered, like the boxes. */
  canvas: { width: 1200, height: 675 },
  /** @type {Box[]} */
  boxes: [],
  /** In seconds, like `time`, which is the moment shown. A still scene has 0. */
  duration: 0,
  time: 0,
  playing: false,
  /** @type {Work[]} */
  past: [],
  /** @type {Work[]} */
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

/** Whether the picture is that of the text. */
export const isDrawn = () => state.editable && !state.problem && !state.withheld;

/** Where the problem is, spelt as the keys of `state.scene` are. */
export function problemPointer() {
  const pointer = state.problem?.pointer ?? "";
  return pointer.startsWith("/variables/") ? pointer : pointer.split("/").map(usualKey).join("/");
}

/** The next change is a new step for Undo. */
export function endGesture() {
  lastGesture = undefined;
}

/** @param {string} pointer */
export function select(pointer) {
  state.selection = pointer;
  endGesture();
  announce("selection");
}

/** @returns {Work} */
export function presentWork() {
  const { text, uploads, samples, selection } = state;
  return { text, uploads, samples, selection };
}

/** @param {Work} work */
export function load(work) {
  const scene = parseScene(work.text);
  Object.assign(state, work, { editable: holdsLayers(scene) });
  if (state.editable) Object.assign(state, { scene, entries: entriesOf(scene) });
  if (!selected()) state.selection = state.entries[0]?.pointer ?? "";
  announce("scene");
}

/**
 * @param {Partial<Work>} parts
 * @param {unknown} [gesture] Changes in a row by the same gesture are undone together.
 */
export function change(parts, gesture) {
  const [before, after] = [presentWork(), { ...presentWork(), ...parts }];
  if (after.text !== before.text || after.uploads !== before.uploads || after.samples !== before.samples) {
    if (!gesture || gesture !== lastGesture) state.past = [...state.past.slice(1 - MAX_UNDOS), before];
    state.future = [];
    lastGesture = gesture;
  }
  load(after);
}

/** @param {Partial<Work>} work Takes the place of all that was there, as one step that can be undone. */
export function begin(work) {
  Object.assign(state, { time: 0, playing: false });
  change({ ...NO_WORK, ...work });
}

/**
 * Does nothing while the text is not a scene, so that no typing is lost.
 * @param {(scene: Scene) => Layer | void} alter Works in place, and may return the layer to select.
 * @param {unknown} [gesture]
 * @param {Partial<Work>} more What else changes in the same step.
 */
export function edit(alter, gesture, more = {}) {
  if (!state.editable) return;
  const layer = alter(state.scene);
  const pointer = layer && entriesOf(state.scene).find((entry) => entry.layer === layer)?.pointer;
  change({ ...more, text: formatJson(state.scene), selection: pointer || state.selection }, gesture);
}

/**
 * @param {Work[]} from
 * @param {Work[]} to
 */
function travel(from, to) {
  const work = from.pop();
  if (!work) return;
  to.push(presentWork());
  endGesture();
  load(work);
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);

/** @param {unknown} gesture If it made the last change, that is taken back and cannot be redone. */
export function cancel(gesture) {
  if (gesture === lastGesture) travel(state.past, []);
}
