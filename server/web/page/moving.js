/** Turns a movement over the canvas into a layer's own keys. */
import { fold } from "./facts.js";
import { amountOf, asText } from "./scene.js";

/**
 * @param {unknown} length
 * @param {number} pixels
 * @param {number} whole The parent's side.
 * @returns {number | string} In the unit that the length had.
 */
function shifted(length, pixels, whole) {
  const sum = (amountOf(length, whole) || 0) + pixels;
  return asText(length).includes("%") ? `${Number(((100 * sum) / whole).toFixed(3))}%` : Math.round(sum);
}

/**
 * @param {import("./scene.js").Entry} entry
 * @param {import("./scene.js").Size} canvas
 * @param {number} across In the canvas's pixels.
 * @param {number} down
 * @returns {import("./scene.js").Layer} The keys that change.
 */
export function moved({ layer, groups }, { width, height }, across, down) {
  for (const group of groups) {
    width = amountOf(group.width, width) || width;
    height = amountOf(group.height, height) || height;
    const flip = fold(asText(group.flip));
    const inward = new DOMMatrix()
      .scale(/horizontal|both/.test(flip) ? -1 : 1, /vertical|both/.test(flip) ? -1 : 1)
      .rotate(-amountOf(group.rotate) || 0);
    ({ x: across, y: down } = inward.transformPoint({ x: across, y: down }));
  }
  if (Array.isArray(layer.corners))
    return {
      corners: layer.corners.map((point) => [
        shifted(point?.[0], across, width),
        shifted(point?.[1], down, height),
      ]),
    };
  const anchor = fold(asText(layer.anchor));
  return {
    x: shifted(layer.x, /right|east/.test(anchor) ? -across : across, width),
    y: shifted(layer.y, /bottom|south/.test(anchor) ? -down : down, height),
  };
}
