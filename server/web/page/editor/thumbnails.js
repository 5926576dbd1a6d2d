/** A small picture of each layer's box, drawn by the daemon. It is shown in the list, and tells ink from holes. */
import { onReturn } from "../shared/connection.js";
import { inBackground, isPassing } from "../shared/daemon.js";
import { clamp, isObject } from "../shared/values.js";
import { placements } from "./boxes.js";
import { completed, draw, requestOf, shrunk } from "./requests.js";
import { announce, isDrawn, on, state } from "./store.js";
import { refsIn } from "./uploads.js";

/**
 * @typedef {import("./boxes.js").Point} Point
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {{image: HTMLImageElement, pixels: ImageData}} Thumbnail
 */

const SIDE = 128;
const PAUSE_MILLISECONDS = 100;

/** Each costs a request. Layers further down than this have one only while selected. */
const MAX_THUMBNAILS = 64;

/** The alpha from which a pixel is ink. */
const SOLID = 48;

/** Keys that place a layer or blend it. They are left out, so that changing them costs no request. */
const OUTER_KEYS =
  `name visible x y anchor rotate flip corners tile margin min_width max_width min_height max_height grow
  shrink align_self absolute isolate blend fragment pass properties opacity occlusion shadow keyframes delay`.split(
    /\s+/,
  );

/** @type {Map<string, Thumbnail | undefined>} By what was asked for; undefined if the daemon refused it. */
let drawn = new Map();

/** @type {Map<string, Thumbnail | undefined>} By pointer. One stays until its successor is ready. */
let shown = new Map();

/** @type {Map<string, Thumbnail | undefined>} By pointer, without the outdated: one may be of another layer. */
let current = new Map();

let drawing = new AbortController();

/** @type {(object: object, keep: (key: string) => boolean) => Layer} */
const only = (object, keep) => Object.fromEntries(Object.entries(object).filter(([key]) => keep(key)));

/** @type {(values: Record<string, unknown>) => object} A repeated layer is shown once, with the first item. */
const firstItems = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, Array.isArray(value) ? value.slice(0, 1) : value]),
  );

/** @param {import("./boxes.js").Placement} placement */
function sceneOf({ entry: { layer, groups }, box: { width, height } }) {
  const { variables, images } = completed(state.scene);
  const repeats = [...groups, layer].some((outer) => "each" in outer);
  const bare = { ...only(layer, (key) => !OUTER_KEYS.includes(key)), width, height };
  const alone = groups.reduceRight(
    (inner, { each, as }) => (each ? { each, as, layers: [inner] } : inner),
    bare,
  );
  const refs = refsIn({ alone, variables });
  const scene = {
    variables: repeats && isObject(variables) ? firstItems(variables) : variables,
    images: images && only(images, (name) => refs.has(name) || refsIn(images).has(name)),
    canvas: { width, height },
    layers: [alone],
  };
  return shrunk(scene, SIDE);
}

/** @param {HTMLImageElement} image */
function withPixels(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(image, 0, 0);
  return { image, pixels: context.getImageData(0, 0, width, height) };
}

function wanted() {
  const near = new Set([
    state.selection,
    ...state.entries.slice(0, MAX_THUMBNAILS).map(({ pointer }) => pointer),
  ]);
  const firsts = placements().filter(
    ({ entry, box }) => near.delete(entry.pointer) && box.width && box.height,
  );
  return firsts.reverse().map((placement) => {
    const request = requestOf(sceneOf(placement));
    const files = [...request.uploads.values()].map(({ size, lastModified }) => [size, lastModified]);
    return { pointer: placement.entry.pointer, request, identity: request.text + files };
  });
}

/** @param {ReturnType<typeof wanted>} jobs */
function publish(jobs) {
  current = new Map(jobs.map(({ pointer, identity }) => [pointer, drawn.get(identity)]));
  shown = new Map(
    jobs.map(({ pointer, identity }) => [
      pointer,
      drawn.has(identity) ? drawn.get(identity) : shown.get(pointer),
    ]),
  );
  announce("thumbnails");
}

/** @param {ReturnType<typeof wanted>} jobs */
async function drawMissing(jobs) {
  const { signal } = (drawing = new AbortController());
  const requests = new Map(jobs.map(({ identity, request }) => [identity, request]));
  drawn = new Map([...drawn].filter(([identity]) => requests.has(identity)));
  const drawOne = async (/** @type {[string, import("./requests.js").Request]} */ [identity, request]) => {
    try {
      drawn.set(identity, withPixels(await inBackground(signal, () => draw(request, signal))));
    } catch (problem) {
      if (!isPassing(/** @type {Error} */ (problem))) drawn.set(identity, undefined);
    }
    if (!signal.aborted) publish(jobs);
  };
  await Promise.all([...requests].filter(([identity]) => !drawn.has(identity)).map(drawOne));
}

/** @param {string} pointer */
export const thumbnailOf = (pointer) => shown.get(pointer)?.image;

/**
 * True too for a layer that has no thumbnail yet.
 * @param {string} pointer
 * @param {Point} point In fractions of its box, like `reach`.
 * @param {Point} reach
 */
export function isInkedNear(pointer, point, reach) {
  const pixels = current.get(pointer)?.pixels;
  if (!pixels) return true;
  const { width, height, data } = pixels;
  const column = (/** @type {number} */ x) => clamp(Math.floor(x * width), 0, width - 1);
  const row = (/** @type {number} */ y) => clamp(Math.floor(y * height), 0, height - 1);
  for (let y = row(point.y - reach.y); y <= row(point.y + reach.y); y++)
    for (let x = column(point.x - reach.x); x <= column(point.x + reach.x); x++)
      if (data[4 * (y * width + x) + 3] >= SOLID) return true;
  return false;
}

export function startThumbnails() {
  let pause = 0;
  const stop = () => {
    clearTimeout(pause);
    drawing.abort();
  };
  on(["scene"], stop);
  on(["result", "selection"], () => {
    stop();
    if (!isDrawn() || state.playing) return;
    const jobs = wanted();
    publish(jobs);
    /* The pause keeps these requests out of the preview's way during a drag. */
    pause = setTimeout(drawMissing, PAUSE_MILLISECONDS, jobs);
  });
  /* An asset may have been overwritten meanwhile. */
  onReturn(() => (drawn = new Map([...drawn].filter(([identity]) => !/"(asset|atlas)"/.test(identity)))));
}
