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

/** One matrix is sharp's quickest way to these two, and gives CSS's colours.
 * @type {(adjust: Json) => sharp.Matrix3x3} */
function matrixOf({ brightness, saturate }) {
  const row = (/** @type {number} */ own) =>
    [0.213, 0.715, 0.072].map((grey, column) => brightness * (grey * (1 - saturate) + (column === own ? saturate : 0)));
  return /** @type {sharp.Matrix3x3} */ ([0, 1, 2].map(row));
}

/** @type {(file: Buffer, layer: Json, linear?: boolean) => sharp.Sharp} */
function resized(file, { width, height, filter = 'lanczos', position, trim, sharpen, adjust, channel }, linear) {
  const image = linear ? sharp(file).pipelineColourspace('scrgb') : sharp(file);
  if (trim) image.trim({ threshold: trim });
  if (sharpen) image.sharpen({ sigma: 1, m1: sharpen, m2: sharpen });
  if (adjust) image.recomb(matrixOf(adjust));
  if (channel) image.extractChannel('rgba'.indexOf(channel));
  return width ? image.resize(width, height, { kernel: KERNELS[filter] ?? filter, position }) : image;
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

/** sharp holds an animation as one tall picture, so the mark is padded to a frame and tiled.
 * @type {(scene: Json, loader: Loader) => Promise<Buffer>} */
async function watermarkedFilm({ layers: [film, mark] }, loader) {
  const [frames, logo] = await Promise.all([film, mark].map(layer => loader(layer.image, 'file', async file => file)));
  const [canvas, size] = await Promise.all([frames, logo].map(file => sharp(file).metadata()));
  const padded = await pixelsOf(sharp(logo).extend({
    left: mark.x, top: mark.y, right: canvas.width - mark.x - size.width, bottom: canvas.height - mark.y - size.height, background: CLEAR,
  }));
  return sharp(frames, { animated: true }).composite([{ ...padded, tile: true, gravity: 'northwest' }]).gif().toBuffer();
}

/** @type {(scene: Json, loader: Loader) => Promise<Buffer>} */
async function flipbook({ layers: [level, book] }, loader) {
  const [back, sheet] = await Promise.all([level, book].map(layer => loader(layer.image, 'pixels', file => pixelsOf(sharp(file)))));
  const { columns, fps } = book.frames, width = sheet.raw.width / columns;
  const frames = await Promise.all(Array.from({ length: columns }, async (_, index) => {
    const cell = await pixelsOf(sharp(sheet.input, { raw: sheet.raw }).extract({ left: index * width, top: 0, width, height: sheet.raw.height }));
    return sharp(back.input, { raw: back.raw }).composite([{ ...cell, left: book.x, top: book.y, blend: MODES[book.blend] }]).raw().toBuffer();
  }));
  return sharp(Buffer.concat(frames), { raw: { width: back.raw.width, height: back.raw.height * columns, pageHeight: back.raw.height, channels: 4 } })
    .webp({ delay: frames.map(() => 1000 / fps) }).toBuffer();
}

/** @type {(scene: Json, loader: Loader) => Promise<Buffer>} */
module.exports = async (scene, loader) => {
  if (scene.output?.animate) return (scene.layers[1].frames ? flipbook : watermarkedFilm)(scene, loader);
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
