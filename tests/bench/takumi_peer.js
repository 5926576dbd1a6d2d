// Draws the benchmark's laid-out scenes with Takumi: one group, which has a size.
const { execFileSync } = require('child_process');
const { readFileSync } = require('fs');
const { Renderer } = require('@takumi-rs/core');

/** @typedef {import('./peer.js').Json} Json */

/** Keys that are CSS properties under another name. @type {Record<string, string>} */
const PROPERTIES = {
  width: 'width', height: 'height', gap: 'gap', color: 'color', radius: 'borderRadius', justify: 'justifyContent', align: 'alignItems',
  size: 'fontSize', weight: 'fontWeight', line_height: 'lineHeight', grow: 'flexGrow', background: 'backgroundColor',
};

const renderer = new Renderer();
const fontsLoaded = Promise.all(['Noto Sans', 'Noto Sans:bold'].map(pattern =>
  renderer.registerFont(readFileSync(execFileSync('fc-match', ['-f', '%{file}', pattern]).toString()))));

/** @type {(layer: Json) => Json} */
function nodeOf(layer) {
  /** @type {Json} */
  const style = { display: layer.layout === 'grid' ? 'grid' : 'flex', fontFamily: 'Noto Sans' };
  for (const [key, property] of Object.entries(PROPERTIES)) if (key in layer) style[property] = layer[key];
  if (layer.padding) style.padding = layer.padding.map((/** @type {number} */ side) => `${side}px`).join(' ');
  if (layer.layout === 'grid') style.gridTemplateColumns = `repeat(${layer.columns}, minmax(0, 1fr))`;
  else if (layer.layout) style.flexDirection = layer.layout;
  if (layer.image) return { type: 'image', src: layer.image.ref, style };
  return layer.layers ? { type: 'container', children: layer.layers.map(nodeOf), style } : { type: 'text', text: layer.text, style };
}

/** @type {(scene: Json, loader: import('./peer.js').Loader) => Promise<Buffer>} */
module.exports = async ({ images, layers: [root], output }, loader) => {
  await fontsLoaded;
  const files = Object.keys(images).map(ref => ({ src: ref, data: loader({ ref }, '', file => file) }));
  return renderer.render(nodeOf(root), { width: root.width, height: root.height, images: files, format: output.format, quality: 80 });
};
