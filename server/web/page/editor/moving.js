/** Turns a movement over the canvas into a layer's own keys. */
import { amountOf, asText, fold, rounded } from "../shared/values.js";
import { isWarped, turned } from "./boxes.js";
import { presentValue } from "./motion.js";
import { isInFlow, isVariable } from "./scene.js";

/**
 * @typedef {import("./boxes.js").Placement} Placement
 * @typedef {import("./boxes.js").Point} Point
 * @typedef {import("./scene.js").Layer} Layer
 */

/**
 * @param {unknown} like The length that it replaces, whose unit it keeps. A template's variable stays as it is.
 * @param {number} pixels
 * @param {number} whole The parent's side.
 */
function lengthLike(like, pixels, whole) {
  if (isVariable(like)) return like;
  return asText(like).includes("%") ? `${rounded((100 * pixels) / whole)}%` : Math.round(pixels);
}

/** @type {(length: unknown, pixels: number, whole: number) => unknown} */
function shifted(length, pixels, whole) {
  const isStill = length === undefined && Math.round(pixels) === 0;
  return isStill ? undefined : lengthLike(length, (amountOf(length, whole) || 0) + pixels, whole);
}

/** @type {(layer: Layer) => Point} In fractions of its box. */
function anchorOf(layer) {
  const name = fold(asText(layer.anchor ?? "top-left"));
  return {
    x: /left|west/.test(name) ? 0 : /right|east/.test(name) ? 1 : 0.5,
    y: /top|north/.test(name) ? 0 : /bottom|south/.test(name) ? 1 : 0.5,
  };
}

/** @type {(placement: Placement, step: Point) => Layer} The step is in its parent's coordinates. */
function offsets({ entry, room }, step) {
  const anchor = anchorOf(entry.layer);
  return {
    x: shifted(presentValue(entry, "x"), anchor.x === 1 ? -step.x : step.x, room.width),
    y: shifted(presentValue(entry, "y"), anchor.y === 1 ? -step.y : step.y, room.height),
  };
}

/**
 * @param {Placement} placement
 * @param {Point} movement In the canvas's pixels.
 * @param {number} [corner] Of a layer in perspective, the only one that moves.
 * @returns {Layer} The keys that change.
 */
export function moved(placement, movement, corner) {
  const { entry, room, outer } = placement;
  const step = turned(outer.inverse(), movement);
  if (!isWarped(entry.layer)) return offsets(placement, step);
  const carry = (/** @type {any} */ point, /** @type {number} */ index) =>
    index === (corner ?? index)
      ? [shifted(point?.[0], step.x, room.width), shifted(point?.[1], step.y, room.height)]
      : point;
  return { corners: entry.layer.corners.map(carry) };
}

/**
 * @param {import("./store.js").Box} box
 * @param {Point} side -1, 0 or 1 on each axis.
 * @param {Point} step
 * @param {boolean} keepsShape
 */
function stretched({ width, height }, side, step, keepsShape) {
  const size = { width: width + side.x * step.x, height: height + side.y * step.y };
  const factor = (size.width * width + size.height * height) / (width ** 2 + height ** 2);
  if (keepsShape) Object.assign(size, { width: factor * width, height: factor * height });
  return { width: Math.max(Math.round(size.width), 1), height: Math.max(Math.round(size.height), 1) };
}

/**
 * The opposite side or corner stays where it is, unless a layout places the layer.
 * @param {Placement} placement
 * @param {Point} movement
 * @param {Point} handle In fractions of the box.
 * @param {boolean} otherwise Frees the shape of a picture, and keeps that of anything else.
 * @returns {Layer}
 */
export function resized(placement, movement, handle, otherwise) {
  const { entry, box, room, outer, matrix } = placement;
  const side = { x: 2 * handle.x - 1, y: 2 * handle.y - 1 };
  const hasShape = "image" in entry.layer || "qr" in entry.layer;
  const keepsShape = Boolean(side.x && side.y) && hasShape !== otherwise;
  const size = stretched(box, side, turned(matrix.inverse(), movement), keepsShape);
  const [width, height] = ["width", "height"].map((key) => presentValue(entry, key));
  const keys = {
    width: side.x || hasShape ? lengthLike(width, size.width, room.width) : width,
    height: side.y || hasShape ? lengthLike(height, size.height, room.height) : height,
  };
  /* A picture that had only its width still takes its height from it. */
  if (keepsShape && hasShape && height === undefined) keys.height = undefined;
  if (isInFlow(entry)) return keys;
  const growth = { x: size.width - box.width, y: size.height - box.height };
  const middle = turned(outer.inverse().multiply(matrix), {
    x: (side.x * growth.x) / 2,
    y: (side.y * growth.y) / 2,
  });
  const anchor = anchorOf(entry.layer);
  return {
    ...keys,
    ...offsets(placement, {
      x: middle.x - (0.5 - anchor.x) * growth.x,
      y: middle.y - (0.5 - anchor.y) * growth.y,
    }),
  };
}
