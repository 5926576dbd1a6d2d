/** Keeps the picture in step with the text. One request is out at a time, so replies cannot change places. */
import { composite } from "./daemon.js";
import { byId, decodeImage } from "./dom.js";
import { amountOf, parseScene } from "./scene.js";
import { announce, on, state } from "./store.js";

/** An overtaken request may run this much longer: a drag then shows steps, and a slow scene holds nothing up. */
const GRACE_MILLISECONDS = 400;

/** @type {AbortController | undefined} */
let running;

/** @param {number} milliseconds */
const duration = (milliseconds) => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;

/** @param {number} nbytes */
const weight = (nbytes) =>
  nbytes < 1e6 ? `${(nbytes / 1e3).toFixed(nbytes < 1e4 ? 1 : 0)} kB` : `${(nbytes / 1e6).toFixed(1)} MB`;

/**
 * The canvas is as large as the picture, unless the output is resized.
 * @param {import("./scene.js").Scene} scene
 * @param {HTMLImageElement} picture
 * @param {AbortSignal} signal
 * @returns {Promise<import("./scene.js").Size>}
 */
async function measureCanvas({ output, ...scene }, picture, signal) {
  const stated = { width: amountOf(scene.canvas?.width), height: amountOf(scene.canvas?.height) };
  if (stated.width && stated.height) return stated;
  const resized = output?.width || output?.height;
  const whole = resized ? await decodeImage((await composite(JSON.stringify(scene), signal)).blob) : picture;
  return { width: whole.naturalWidth, height: whole.naturalHeight };
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function render(text, signal) {
  const { blob, format, serverMilliseconds, milliseconds } = await composite(text, signal);
  const picture = await decodeImage(blob);
  const canvas = await measureCanvas(parseScene(text) ?? {}, picture, signal);
  if (text === state.text) state.canvas = canvas;
  const { naturalWidth: width, naturalHeight: height } = picture;
  byId("picture").replaceWith(Object.assign(picture, { id: "picture", alt: "The rendered scene" }));
  byId("canvas").style.setProperty("--ratio", width / height);
  byId("canvas").style.setProperty("--width", `${width}px`);
  byId("canvas").hidden = false;
  byId("file-figures").textContent = `${width} × ${height} · ${format.toUpperCase()} · ${weight(blob.size)}`;
  byId("time").textContent = serverMilliseconds >= 0 ? `${duration(serverMilliseconds)} in blendd` : "";
  byId("round-trip").textContent = `${duration(milliseconds)} round trip`;
}

async function refresh() {
  if (running) {
    const overtaken = running;
    setTimeout(() => overtaken.abort(), GRACE_MILLISECONDS);
    return;
  }
  byId("view").ariaBusy = "true";
  let text, problem;
  do {
    text = state.text;
    running = new AbortController();
    problem = await render(text, running.signal).catch((error) => error);
  } while (text !== state.text || running.signal.aborted);
  running = undefined;
  state.problem = problem;
  byId("view").ariaBusy = "false";
  announce("result");
}

export function startPreview() {
  on(["scene"], refresh);
  byId("retry").onclick = refresh;
}
