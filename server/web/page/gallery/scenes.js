/** The scene that draws a view of an asset. The playground is handed the same one. */
import { lastName } from "../shared/values.js";

/**
 * @typedef {import("../shared/inspection.js").Inspection} Inspection
 * @typedef {import("./view.js").View} View
 */

export const USUAL_FPS = 24;

/** A checker that the daemon draws has about this many squares across. */
const SQUARES = 16;

/** @type {(view: View) => {columns: number, rows: number, fps: number} | undefined} */
function flipbookOf(view) {
  const [columns, rows] = [view.columns, view.rows].map((count) => Number(count) || 1);
  return columns * rows > 1 ? { columns, rows, fps: Number(view.fps) || USUAL_FPS } : undefined;
}

/** @type {(view: View, found: Inspection) => number} */
export function frameCount(view, found) {
  const flipbook = flipbookOf(view);
  return flipbook ? flipbook.columns * flipbook.rows : (found.frames ?? 1);
}

/**
 * A file's frames may differ in length; it is stepped through in equal parts of its duration.
 * @type {(view: View, found: Inspection) => object}
 */
function outputOf(view, found) {
  const count = frameCount(view, found);
  if (count < 2) return {};
  if (!view.frame) return { format: "apng" };
  const fps = flipbookOf(view)?.fps ?? count / (found.duration || 1);
  return { time: (Number(view.frame) - 0.5) / fps };
}

/**
 * The page's own checker shows through a plain view. Any other blend needs something to blend with.
 * @type {(view: View, side: number) => object[]}
 */
function backdropOf({ over, backdrop, blend, blending }, side) {
  if (over) return [{ name: lastName(over), image: { asset: over }, anchor: "center" }];
  if (backdrop) return [{ name: "Backdrop", fill: backdrop }];
  return blend === "normal" && blending === "srgb"
    ? []
    : [{ name: "Backdrop", fill: { checker: Math.ceil(side / SQUARES) } }];
}

/**
 * Everything is at its own size, on a canvas that holds the largest.
 * @param {View} view
 * @param {string} path The asset, or the one that it is compared with.
 * @param {Map<string, Inspection>} inspections Of those two and of the backdrop, by path.
 */
export function sceneOf(view, path, inspections) {
  const frames = flipbookOf(view);
  const found = /** @type {Inspection} */ (inspections.get(path));
  const sizes = [...inspections].map(([other, { width, height }]) =>
    frames && other !== view.over ? [width / frames.columns, height / frames.rows] : [width, height],
  );
  const [width, height] = [0, 1].map((axis) => Math.max(1, ...sizes.map((size) => Math.floor(size[axis]))));
  const alpha = view.alpha || found.alpha;
  const layer = {
    name: lastName(path),
    image: { asset: path },
    anchor: "center",
    ...(view.channel !== "rgba" ? { channel: view.channel } : alpha === "premultiplied" && { alpha }),
    ...(view.blend !== "normal" && { blend: view.blend }),
    ...(frames && { frames }),
  };
  const output = outputOf(view, found);
  return {
    canvas: { width, height, ...(view.blending !== "srgb" && { blending: view.blending }) },
    layers: [...backdropOf(view, Math.max(width, height)), layer],
    ...(Object.keys(output).length && { output }),
  };
}
