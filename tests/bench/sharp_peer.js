// Draws the benchmark's scenes with sharp, in one pipeline wherever sharp allows it.
const sharp = require('sharp');

/**
 * @typedef {import('./peer.js').Json} Json
 * @typedef {import('./peer.js').Loader} Loader
 * @typedef {{input: Buffer, raw?: sharp.CreateRaw}} Input
 */

sharp.cache(false);
sharp.concurrency(require('os').availableParallelism());

/** @type {Json} */
const MODES = { normal: 'over', additive: 'add', 'source-atop': 'atop', 'Blend SrcAlpha One': 'add' };
/** @type {Json} */
const KERNELS = { lanczos: 'lanczos3', box: 'linear' };
const CLEAR = '#0000';

/** @type {(image: sharp.Sharp) => Promise<Required<Input>>} */
async function pixelsOf(image) {
  const { data, info: { width, height, channels } } = await image.raw().toBuffer({ resolveWithObject: true });
  return { input: data, raw: { width, height, channels } };
}

/** @type {(file: Buffer, layer: Json, linear?: boolean) => sharp.Sharp} */
function resized(file, { width, height, filter = 'lanczos' }, linear) {
  const image = linear ? sharp(file).pipelineColourspace('scrgb') : sharp(file);
  return width ? image.resize(width, height, { kernel: KERNELS[filter] ?? filter }) : image;
}

/** The layer's picture, resized and faded: still a file if there is nothing to do or to keep.
 * @type {(layer: Json, loader: Loader, shared?: boolean) => Promise<Input>} */
function load(layer, loader, shared) {
  const { width, height, filter, opacity } = layer;
  return loader(layer.image, `${width} ${height} ${filter} ${opacity}`, async (file, kept) => {
    if (!kept && !shared && !width && !opacity) return { input: file };
    const image = resized(file, layer);
    return pixelsOf(opacity ? image.linear([1, 1, 1, opacity], [0, 0, 0, 0]) : image);
  });
}

/** @type {(layer: Json, loader: Loader, shared: boolean) => Promise<sharp.OverlayOptions>} */
async function overlayOf(layer, loader, shared) {
  const { x = 0, y = 0, blend = 'normal', text, tile, mask, blur, rotate } = layer;
  const place = { left: x, top: y, blend: MODES[blend] ?? blend };
  if (text) {
    const markup = `<span color="${layer.color}">${text}</span>`;
    return { ...place, input: { text: { text: markup, font: `${layer.font} ${layer.size}px`, width: layer.width, rgba: true } } };
  }
  const loaded = await load(layer, loader, shared);
  if (tile) return { ...loaded, tile, gravity: 'northwest' };
  if (!mask && !blur && !rotate) return { ...place, ...loaded };
  const image = sharp(loaded.input, { raw: loaded.raw });
  const { width, height } = loaded.raw ?? await image.metadata();
  if (mask) image.ensureAlpha().composite([{ ...await load(mask, loader), blend: 'dest-in' }]);
  if (rotate) image.rotate(rotate, { background: CLEAR });
  if (blur) image.extend({ top: 2 * blur, bottom: 2 * blur, left: 2 * blur, right: 2 * blur, background: CLEAR }).blur(blur);
  const result = await pixelsOf(image);
  return { ...place, ...result, left: x - ((result.raw.width - width) >> 1), top: y - ((result.raw.height - height) >> 1) };
}

/** @type {(scene: Json, layer: Json, loader: Loader) => Promise<sharp.Sharp>} */
async function baseOf(scene, layer, loader) {
  const linear = scene.canvas?.blending === 'linear' && layer.width;
  const base = await loader(layer.image, 'base', async (file, kept) =>
    kept ? pixelsOf(resized(file, layer, linear)) : resized(file, layer, linear));
  return 'input' in base ? sharp(base.input, { raw: base.raw }) : base;
}

/** @type {(scene: Json, loader: Loader) => Promise<Buffer>} */
module.exports = async (scene, loader) => {
  /** @type {Json[]} */
  const layers = [...scene.layers];
  const shared = layers.length > Object.keys(scene.images).length;
  const [base, ...overlays] = await Promise.all([
    scene.canvas?.width ? sharp({ create: { ...scene.canvas, channels: 3 } }) : baseOf(scene, layers.splice(0, 1)[0], loader),
    ...layers.map(layer => overlayOf(layer, loader, shared)),
  ]);
  if (overlays.length) base.composite(overlays);
  return base.toFormat(scene.output?.format ?? 'png', scene.output?.colors ? { palette: true } : {}).toBuffer();
};
