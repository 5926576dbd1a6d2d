/**
 * What each layer covers, found by having the daemon draw it alone. That gives thumbnails, the selection's frame and
 * what is under the pointer, with no second copy of the daemon's geometry here.
 */
import { composite, inBackground } from "./daemon.js";
import { decodeImage, element } from "./dom.js";
import { within } from "./scene.js";
import { announce, on, selected, state } from "./store.js";

/**
 * @typedef {import("./scene.js").Entry} Entry
 * @typedef {{left: number, top: number, width: number, height: number}} Bounds
 *
 * @typedef {object} Footprint
 * @property {HTMLImageElement} image
 * @property {Uint8Array} alphas
 * @property {Bounds} pixels Where the layer is in the image.
 * @property {Bounds} bounds Where it is now, in fractions of the canvas.
 */

const SIDE = 480;
/** Each costs a request. Layers further down than this have one only while selected. */
const MAX_FOOTPRINTS = 64;
/** Alphas from which a pixel counts for the frame, and for the pointer. */
const FAINT = 8;
const SOLID = 64;

/** @type {Map<string, Footprint | undefined>} By request; undefined for a layer that shows nothing. */
let drawn = new Map();

/** @type {Map<string, Footprint | undefined>} By pointer. One stays until its successor is ready. */
let shown = new Map();

let drawing = new AbortController();

/**
 * Leaves out what does not change a layer's shape, so that changing it costs no request.
 * @type {(layer: import("./scene.js").Layer) => import("./scene.js").Layer}
 */
const bare = ({ name, visible, blend, fragment, opacity, occlusion, shadow, ...shape }) => shape;

/** @param {Entry} entry */
function requestFor({ layer, groups }) {
  const alone = groups.reduceRight((inner, group) => ({ ...bare(group), layers: [inner] }), bare(layer));
  return JSON.stringify({
    canvas: state.canvas,
    images: state.scene.images,
    layers: [alone],
    output: within(SIDE),
  });
}

/**
 * @param {HTMLImageElement} image
 * @returns {Footprint | undefined}
 */
function trace(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = element("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  const alphas = new Uint8Array(width * height);
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let index = 0; index < alphas.length; index++) {
    alphas[index] = data[4 * index + 3];
    if (alphas[index] < FAINT) continue;
    left = Math.min(left, index % width);
    right = Math.max(right, (index % width) + 1);
    bottom = Math.floor(index / width) + 1;
    top = Math.min(top, bottom - 1);
  }
  const pixels = { left, top, width: right - left, height: bottom - top };
  const bounds = {
    left: left / width,
    top: top / height,
    width: pixels.width / width,
    height: pixels.height / height,
  };
  return right > left ? { image, alphas, pixels, bounds } : undefined;
}

/** @returns {[string, string][]} Pointers and requests, the selected layer's first. */
function wanted() {
  const entries = new Set([selected() ?? [], state.entries.slice(0, MAX_FOOTPRINTS)].flat());
  return [...entries].map((entry) => [entry.pointer, requestFor(entry)]);
}

/** @param {[string, string][]} requests */
function publish(requests) {
  shown = new Map(
    requests.map(([pointer, request]) => [
      pointer,
      drawn.has(request) ? drawn.get(request) : shown.get(pointer),
    ]),
  );
  announce("footprints");
}

async function drawMissing() {
  drawing.abort();
  if (state.problem) return;
  const { signal } = (drawing = new AbortController());
  const requests = wanted();
  const needed = new Set(requests.map(([, request]) => request));
  drawn = new Map([...drawn].filter(([request]) => needed.has(request)));
  publish(requests);
  await inBackground(
    [...needed].filter((request) => !drawn.has(request)),
    signal,
    async (request) => {
      /* A hidden layer may not be drawable. The preview reports whatever matters. */
      const image = await composite(request, signal)
        .then(({ blob }) => decodeImage(blob))
        .catch(() => undefined);
      if (signal.aborted) return;
      drawn.set(request, image && trace(image));
      publish(requests);
    },
  );
}

/** @param {string} pointer */
export const footprintOf = (pointer) => shown.get(pointer);

/**
 * @param {Entry} entry
 * @param {{x: number, y: number}} point In fractions of the canvas.
 */
export function covers(entry, { x, y }) {
  const footprint = shown.get(entry.pointer);
  if (!footprint) return false;
  const { naturalWidth: width, naturalHeight: height } = footprint.image;
  return footprint.alphas[Math.floor(y * height) * width + Math.floor(x * width)] >= SOLID;
}

/**
 * Carries a layer's frame along with it, until its new footprint is drawn.
 * @param {string} pointer
 * @param {number} across In the canvas's pixels.
 * @param {number} down
 */
export function shiftFootprint(pointer, across, down) {
  const footprint = shown.get(pointer);
  if (!footprint) return;
  const { left, top } = footprint.bounds;
  const bounds = {
    ...footprint.bounds,
    left: left + across / state.canvas.width,
    top: top + down / state.canvas.height,
  };
  shown.set(pointer, { ...footprint, bounds });
}

export function startFootprints() {
  let pause = 0;
  on(["scene"], () => {
    clearTimeout(pause);
    drawing.abort();
    publish(wanted());
  });
  /* The pause keeps these requests out of the preview's way during a drag. */
  on(["result", "selection"], () => {
    clearTimeout(pause);
    pause = setTimeout(drawMissing, 100);
  });
}
