/** Which layer is at a point of the canvas. */
import { alphaOf } from "../shared/colours.js";
import { amountOf, isObject, isOff, isOn } from "../shared/values.js";
import { isWarped, outlineOf, placements } from "./boxes.js";
import { presentValue } from "./motion.js";
import { state } from "./store.js";
import { isInkedNear } from "./thumbnails.js";

/**
 * @typedef {import("./boxes.js").Placement} Placement
 * @typedef {import("./boxes.js").Point} Point
 */

/** In the screen's pixels: a click this near to ink is on it, so that the gaps in a logo are no holes. */
const INK_REACH = 6;

/** In the screen's pixels: a finger that misses by this much takes a layer that is no thicker than SMALL. */
const FINGER_REACH = 24;
const SMALL = 64;

/** A layer that covers this much of the canvas is the ground, which a finger scrolls instead of dragging. */
const GROUND_SHARE = 0.5;

/** @param {Placement} placement */
const areaOf = ({ box }) => box.width * box.height;

/** @type {(placement: Placement | undefined) => boolean} */
function isSeen(placement) {
  if (!placement) return true;
  const [opacity, tint] = ["opacity", "tint"].map((key) => presentValue(placement.entry, key));
  return amountOf(opacity) !== 0 && (tint === undefined || alphaOf(tint) > 0) && isSeen(placement.parent);
}

/** @type {(placement: Placement, point: Point) => Point} In fractions of the box. */
function fractionOf({ box, matrix }, point) {
  const { x, y } = matrix.inverse().transformPoint(point);
  return { x: (x - box.x) / box.width, y: (y - box.y) / box.height };
}

/** @type {(placement: Placement, point: Point) => number} How far outside it the point is. */
function distanceTo(placement, point) {
  const sides = outlineOf(placement).map((from, index, all) => {
    const to = all[(index + 1) % all.length];
    const [across, down] = [to.x - from.x, to.y - from.y];
    return (down * (point.x - from.x) - across * (point.y - from.y)) / Math.hypot(across, down);
  });
  /* Inside, the point is on one side of all four edges; which side depends on flips. */
  const isClockwise = sides.reduce((sum, side) => sum + side) < 0;
  return Math.max(0, ...sides.map((side) => (isClockwise ? side : -side)));
}

/** @type {(placement: Placement, point: Point) => boolean} */
function isCutOff({ parent }, point) {
  if (!parent) return false;
  const { clip, layout, radius } = parent.entry.layer;
  const clips = clip === undefined ? !layout || isOn(radius) : !isOff(clip);
  return isWarped(parent.entry.layer) || (clips && distanceTo(parent, point) > 0) || isCutOff(parent, point);
}

/** @type {(placement: Placement, point: Point, scale: number) => boolean} Of a point that is in its box. */
function hasInk(placement, point, scale) {
  const { entry, box } = placement;
  const { layer } = entry;
  if (isWarped(layer) || layer.background !== undefined || isObject(layer.border)) return true;
  if ("layers" in layer) return false;
  if (!("image" in layer || "fill" in layer)) return true;
  const reach = { x: INK_REACH / scale / box.width, y: INK_REACH / scale / box.height };
  return isInkedNear(entry.pointer, fractionOf(placement, point), reach);
}

/** @param {Placement} placement */
const isGround = (placement) => areaOf(placement) >= GROUND_SHARE * state.canvas.width * state.canvas.height;

/**
 * The selected layer is dragged even from under a larger one, and a group by any of its layers.
 * @type {(current: Placement, topmost: Placement | undefined) => boolean}
 */
function holds(current, topmost) {
  if (!topmost) return true;
  return topmost.entry.groups.includes(current.entry.layer)
    ? !isGround(current)
    : areaOf(current) <= areaOf(topmost);
}

/**
 * @param {Point} point
 * @param {number} scale The screen's pixels to one of the canvas's.
 * @param {boolean} byFinger
 * @returns {{clicked?: Placement, dragged?: Placement}}
 */
export function layersAt(point, scale, byFinger) {
  const seen = placements().filter((placement) => isSeen(placement) && !isCutOff(placement, point));
  const under = seen.filter((placement) => distanceTo(placement, point) === 0);
  const topmost = under.findLast((placement) => hasInk(placement, point, scale));
  const isSmall = (/** @type {Placement} */ { box }) => Math.min(box.width, box.height) * scale <= SMALL;
  const missed = seen
    .slice(topmost ? seen.indexOf(topmost) : 0)
    .filter((placement) => byFinger && isSmall(placement) && !placement.entry.layer.layers)
    .filter((placement) => distanceTo(placement, point) * scale <= FINGER_REACH)
    .sort((a, b) => distanceTo(a, point) - distanceTo(b, point));
  const clicked = missed[0] ?? topmost;
  const current = under.find(({ entry }) => entry.pointer === state.selection);
  const dragged = current && holds(current, clicked) ? current : clicked;
  return { clicked, dragged: byFinger && dragged && isGround(dragged) ? undefined : dragged };
}
