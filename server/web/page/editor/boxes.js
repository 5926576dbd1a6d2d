/** Where the layers are on the canvas: the daemon's boxes, turned and flipped as the layers and their groups are. */
import { amountOf, asText, fold } from "../shared/values.js";
import { presentValue } from "./motion.js";
import { state } from "./store.js";

/**
 * @typedef {import("./scene.js").Entry} Entry
 * @typedef {import("./store.js").Box} Box
 * @typedef {{x: number, y: number}} Point
 *
 * @typedef {object} Placement A layer that a template repeats has several.
 * @property {Entry} entry
 * @property {Box} box
 * @property {Placement | undefined} parent
 * @property {Box} room The parent's box, or the canvas.
 * @property {DOMMatrix} outer From the coordinates of `room` to the canvas's.
 * @property {DOMMatrix} matrix The same for `box`.
 */

const DEGREES = { turn: 360, grad: 0.9, rad: 180 / Math.PI };

/** @param {unknown} angle */
function degreesOf(angle) {
  const [, factor = 1] = Object.entries(DEGREES).find(([unit]) => asText(angle).endsWith(unit)) ?? [];
  return factor * amountOf(angle) || 0;
}

/** @type {(entry: Entry, box: Box) => DOMMatrix} */
function ownMatrix(entry, { x, y, width, height }) {
  const flip = fold(asText(entry.layer.flip));
  const [middleX, middleY] = [x + width / 2, y + height / 2];
  return new DOMMatrix()
    .translate(middleX, middleY)
    .rotate(degreesOf(presentValue(entry, "rotate")))
    .scale(/horizontal|both/.test(flip) ? -1 : 1, /vertical|both/.test(flip) ? -1 : 1)
    .translate(-middleX, -middleY);
}

/** @returns {Placement[]} From the bottom up, with a group before its layers. */
export function placements() {
  const entries = new Map(state.entries.map((entry) => [entry.pointer, entry]));
  /** @type {Map<string, Placement>} */
  const latest = new Map();
  return state.boxes.flatMap((box) => {
    const pointer = box.pointer.toLowerCase();
    const entry = entries.get(pointer);
    if (!entry) return [];
    const parent = latest.get(pointer.replace(/\/layers\/\d+$/, ""));
    const outer = parent?.matrix ?? new DOMMatrix();
    const room = parent?.box ?? { pointer: "", x: 0, y: 0, ...state.canvas };
    const placement = { entry, box, parent, room, outer, matrix: outer.multiply(ownMatrix(entry, box)) };
    latest.set(pointer, placement);
    return [placement];
  });
}

/** @param {string} pointer */
export const placementOf = (pointer) => placements().find(({ entry }) => entry.pointer === pointer);

/** @type {(layer: import("./scene.js").Layer) => boolean} Whether its corners place it, in perspective. */
export const isWarped = ({ corners }) => Array.isArray(corners) && corners.length === 4;

/**
 * @param {Placement} placement
 * @param {Point} fraction Of the box, from its top left.
 */
export const pointOf = ({ box, matrix }, { x, y }) =>
  matrix.transformPoint({ x: box.x + x * box.width, y: box.y + y * box.height });

/** @type {Point[]} Clockwise. */
export const CORNERS = [
  { x: 0, y: 0 },
  { x: 1, y: 0 },
  { x: 1, y: 1 },
  { x: 0, y: 1 },
];

/** @type {(placement: Placement) => Point[]} Its four corners on the canvas. */
export function outlineOf(placement) {
  const { entry, room, outer } = placement;
  if (!isWarped(entry.layer)) return CORNERS.map((corner) => pointOf(placement, corner));
  return entry.layer.corners.map((/** @type {any} */ point) =>
    outer.transformPoint({
      x: room.x + (amountOf(point?.[0], room.width) || 0),
      y: room.y + (amountOf(point?.[1], room.height) || 0),
    }),
  );
}

/** @type {(matrix: DOMMatrix, movement: Point) => Point} A movement is turned and flipped, but not shifted. */
export const turned = (matrix, { x, y }) => matrix.transformPoint({ x, y, w: 0 });
