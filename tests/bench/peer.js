// The service that a team would write instead of using blendd: Node with sharp (libvips), Skia or Takumi.
// It takes blendd's requests and flags, as far as the benchmark uses them.
//   node peer.js sharp|skia|takumi --listen HOST:PORT --assets FOLDER
//   node peer.js sharp|skia|takumi render SCENE --assets FOLDER
const fs = require('fs');
const path = require('path');

/**
 * @typedef {Record<string, any>} Json
 * @typedef {<T>(source: {ref: string}, variant: string, load: (file: Buffer, kept: boolean) => T) => T} Loader
 *   Loads each variant of an image once in a request, and that of an asset (`kept`) once for all.
 */

/** @type {(scene: Json, loader: Loader) => Promise<Buffer>} */
const draw = require(`./${process.argv[2]}_peer.js`);
/** @type {(name: string) => string} */
const flag = name => process.argv[process.argv.indexOf(name) + 1];
/** @type {(name: string) => Buffer} */
const readAsset = name => fs.readFileSync(path.join(flag('--assets'), name));
/** @type {Map<string, any>} */
const assets = new Map();

/** @type {<T>(map: Map<string, any>, key: string, make: () => T) => T} */
function once(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** @type {(scene: Json) => Promise<Buffer>} */
function render(scene) {
  const uploads = new Map();
  return draw(scene, ({ ref }, variant, load) => {
    const source = scene.images[ref];
    if (source.asset) return once(assets, `${source.asset} ${variant}`, () => load(readAsset(source.asset), true));
    return once(uploads, `${ref} ${variant}`, () => load(typeof source === 'string' ? Buffer.from(source, 'base64') : source, false));
  });
}

/** @type {(body: Buffer, boundary: string) => Json} */
function parseMultipart(body, boundary) {
  /** @type {Record<string, Buffer>} */
  const parts = {};
  for (let start = 0, end; (end = body.indexOf(`\r\n--${boundary}`, start + 1)) >= 0; start = end) {
    const content = body.indexOf('\r\n\r\n', start) + 4;
    parts[body.toString('latin1', start, content).split('"')[1]] = body.subarray(content, end);
  }
  const { scene: text, ...images } = parts, scene = JSON.parse(text.toString());
  return { ...scene, images: { ...scene.images, ...images } };
}

/** @type {(request: import('http').IncomingMessage, body: Buffer) => Json} */
function sceneOf({ method, url = '', headers }, body) {
  const [route] = url.split('?');
  if (method === 'GET') return once(assets, route, () => JSON.parse(readAsset(`${path.basename(route)}.json`).toString()));
  const boundary = headers['content-type']?.split('boundary=')[1];
  return boundary ? parseMultipart(body, boundary) : JSON.parse(body.toString());
}

/** @type {import('http').RequestListener} */
function answer(request, response) {
  /** @type {Buffer[]} */
  const pieces = [];
  request.on('data', piece => pieces.push(piece)).on('end', async () => {
    try {
      response.end(await render(sceneOf(request, Buffer.concat(pieces))));
    } catch (error) {
      response.statusCode = 500;
      response.end(`${process.argv[2]}: ${error}`);
    }
  });
}

if (process.argv[3] === 'render') {
  // With one use only, nothing is worth keeping decoded.
  const scene = JSON.parse(fs.readFileSync(flag('render'), 'utf8'));
  for (const [name, { asset }] of Object.entries(scene.images)) scene.images[name] = readAsset(asset);
  render(scene).then(file => process.stdout.write(file));
} else {
  const [host, port] = flag('--listen').split(':');
  require('http').createServer(answer).listen(Number(port), host);
}
