// Draws the benchmark's scenes with Skia, through the canvas API.
const { createCanvas, loadImage } = require('@napi-rs/canvas');

/**
 * @typedef {import('./peer.js').Json} Json
 * @typedef {import('@napi-rs/canvas').SKRSContext2D} Context
 * @typedef {import('@napi-rs/canvas').Image | import('@napi-rs/canvas').Canvas} Picture
 * @typedef {Record<string, Picture>} Pictures
 */

/** @type {Json} */
const MODES = { normal: 'source-over', additive: 'lighter', 'Blend SrcAlpha One': 'lighter' };
/** The canvas's nearest filters: bilinear, bilinear with mipmaps, and cubic. @type {Json} */
const QUALITIES = { box: 'low', linear: 'low', default: 'medium', cubic: 'high', lanczos: 'high' };
const MESH_CELLS = 24;

/** @type {(size: {width: number, height: number}, paint: (context: Context) => void) => import('@napi-rs/canvas').Canvas} */
function painted({ width, height }, paint) {
  const canvas = createCanvas(width, height);
  paint(canvas.getContext('2d'));
  return canvas;
}

/** The canvas has no perspective, so its users draw a mesh of affine cells.
 * @type {(context: Context, picture: Picture, corners: number[][]) => void} */
function drawInPerspective(context, picture, [[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const skewX = x0 - x1 + x2 - x3, skewY = y0 - y1 + y2 - y3, area = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - (x3 - x2) * skewY) / area, h = ((x1 - x2) * skewY - skewX * (y1 - y2)) / area;
  /** @type {(column: number, row: number) => number[]} */
  const project = (column, row) => {
    const u = column / MESH_CELLS, v = row / MESH_CELLS, w = g * u + h * v + 1;
    return [((x1 - x0 + g * x1) * u + (x3 - x0 + h * x3) * v + x0) / w, ((y1 - y0 + g * y1) * u + (y3 - y0 + h * y3) * v + y0) / w];
  };
  const width = picture.width / MESH_CELLS, height = picture.height / MESH_CELLS;
  for (let row = 0; row < MESH_CELLS; row++) {
    for (let column = 0; column < MESH_CELLS; column++) {
      const [x, y] = project(column, row), right = project(column + 1, row), below = project(column, row + 1);
      context.setTransform(right[0] - x, right[1] - y, below[0] - x, below[1] - y, x, y);
      context.drawImage(picture, column * width, row * height, width, height, 0, 0, 1.02, 1.02);
    }
  }
}

/** @type {(context: Context, fill: Json) => void} */
function drawGradient(context, { radial, stops }) {
  const { width, height } = context.canvas;
  const gradient = radial ? context.createRadialGradient(0.5, 0.5, 0, 0.5, 0.5, 0.5) : context.createLinearGradient(0, 0, 1, 0);
  for (const [index, colour] of stops.entries()) gradient.addColorStop(index / (stops.length - 1), colour);
  context.scale(width, height);
  context.fillStyle = gradient;
  context.fillRect(0, 0, 1, 1);
}

/** @type {(context: Context, layer: Json) => void} */
function drawText(context, { text, font, size, color, x, y, width }) {
  context.font = `${size}px "${font}"`;
  context.fillStyle = color;
  const [first, ...words] = text.split(' '), lines = [first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (context.measureText(longer).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = context.measureText(first);
  lines.forEach((line, index) => context.fillText(line, x, y + ascent + index * (ascent + descent)));
}

/** @type {(context: Context, picture: Picture, layer: Json) => void} */
function drawPicture(context, picture, { x = 0, y = 0, width, height, rotate, corners, tile, filter = 'default' }) {
  context.imageSmoothingEnabled = Boolean(width || rotate || corners) && filter !== 'nearest';
  if (width) {
    context.imageSmoothingQuality = QUALITIES[filter] ?? 'low';
    const scale = Math.min(picture.width / width, picture.height / height), across = width * scale, down = height * scale;
    context.drawImage(picture, (picture.width - across) / 2, (picture.height - down) / 2, across, down, x, y, width, height);
  } else if (rotate) {
    context.translate(x + picture.width / 2, y + picture.height / 2);
    context.rotate(rotate * Math.PI / 180);
    context.drawImage(picture, -picture.width / 2, -picture.height / 2);
  } else if (tile) {
    context.fillStyle = context.createPattern(picture, 'repeat');
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  } else if (corners) drawInPerspective(context, picture, corners);
  else context.drawImage(picture, x, y);
}

/** @type {(context: Context, layer: Json, pictures: Pictures) => Picture} */
function pictureOf(context, { layers, image, mask }, pictures) {
  if (layers) return painted(context.canvas, inner => drawLayers(inner, layers, pictures));
  if (!mask) return pictures[image.ref];
  return painted(pictures[image.ref], inner => drawLayers(inner, [{ image }, { ...mask, blend: 'destination-in' }], pictures));
}

/** @type {(context: Context, layers: Json[], pictures: Pictures) => void} */
function drawLayers(context, layers, pictures) {
  for (const layer of layers) {
    const { opacity, blend, blur, shadow } = layer;
    const changesState = opacity || blend || blur || shadow || layer.rotate || layer.corners || layer.fill;
    if (changesState) context.save();
    if (opacity) context.globalAlpha = opacity;
    if (blend) context.globalCompositeOperation = MODES[blend] ?? blend;
    if (blur) context.filter = `blur(${blur}px)`;
    if (shadow) Object.assign(context, { shadowOffsetX: shadow.x, shadowOffsetY: shadow.y, shadowBlur: 2 * shadow.blur, shadowColor: 'black' });
    if (layer.fill) drawGradient(context, layer.fill);
    else if (layer.text) drawText(context, layer);
    else drawPicture(context, pictureOf(context, layer, pictures), layer);
    if (changesState) context.restore();
  }
}

/** @type {(scene: Json, loader: import('./peer.js').Loader) => Promise<Buffer>} */
module.exports = async ({ canvas, images, layers, output }, loader) => {
  const pictures = Object.fromEntries(await Promise.all(Object.keys(images).map(async ref =>
    [ref, await loader({ ref }, '', file => loadImage(file))])));
  const size = [canvas, layers[0], pictures[layers[0].image.ref]].find(box => box?.width);
  const result = painted(size, context => {
    if (canvas?.background) {
      context.fillStyle = canvas.background;
      context.fillRect(0, 0, size.width, size.height);
    }
    drawLayers(context, layers, pictures);
  });
  return (output?.format ?? 'png') === 'png' ? result.encode('png') : result.encode(output.format, 80);
};
