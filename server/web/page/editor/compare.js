/** The scene with the selected layer in every blend mode, side by side. */
import { inBackground } from "../shared/daemon.js";
import { byId, tile } from "../shared/dom.js";
import { keysOf, usualNames } from "../shared/schema.js";
import { asText, clamp, fold, isOff } from "../shared/values.js";
import { followLayerKey } from "./consequences.js";
import { completed, draw, requestOf, shrunk } from "./requests.js";
import { layersWith, titleOf } from "./scene.js";
import { edit, isDrawn, on, selected, state } from "./store.js";

const SIDE = 360;

/** @type {({mode: string} & ReturnType<typeof tile>)[]} */
let tiles = [];

/** What the tiles show or are being drawn for. */
let subject = "";
let drawing = new AbortController();

/**
 * @param {import("./scene.js").Entry} entry
 * @param {string} blend
 */
function requestFor(entry, blend) {
  const layer = { ...entry.layer, blend, visible: undefined };
  followLayerKey({ ...entry, layer }, "blend", entry.layer.blend);
  const scene = completed({ ...state.scene, layers: layersWith(state.scene, entry, layer) });
  return requestOf(shrunk(scene, SIDE, state.time));
}

/** @param {string} mode */
function choose(mode) {
  const entry = selected();
  if (!entry) return;
  edit(() => {
    const before = entry.layer.blend;
    entry.layer.blend = mode;
    followLayerKey(entry, "blend", before);
  });
}

/** @param {import("./scene.js").Entry} entry */
async function drawTiles(entry) {
  const { signal } = (drawing = new AbortController());
  const drawTile = async (/** @type {(typeof tiles)[0]} */ { mode, art }) => {
    const request = requestFor(entry, mode);
    art.classList.add("stale");
    const shown = await inBackground(signal, () => draw(request, signal)).catch(
      (problem) => problem.title ?? "",
    );
    if (signal.aborted) return;
    art.replaceChildren(shown);
    art.firstElementChild?.classList.add("checker");
    art.classList.remove("stale");
  };
  byId("modes").ariaBusy = "true";
  await Promise.all(tiles.map(drawTile));
  if (!signal.aborted) byId("modes").ariaBusy = "false";
}

/** @param {import("./scene.js").Entry | undefined} entry */
function obstacle(entry) {
  if (!entry) return "Add a layer to see it in every blend mode.";
  return isOff(entry.layer.isolate)
    ? "A pass-through group has no blend mode; select one of its layers."
    : "";
}

/** While the scene is wrong the last tiles stay, so that the sheet keeps its place. */
function refresh() {
  const open = byId("show-compare").checked;
  const entry = selected();
  byId("stage").hidden = byId("zoom").hidden = open;
  byId("compare").hidden = !open;
  byId("modes").hidden = Boolean(obstacle(entry));
  byId("compare-note").textContent =
    obstacle(entry) || `“${titleOf(entry?.layer ?? {})}” in every blend mode. Choose one to use it.`;
  const wanted =
    open && entry && !obstacle(entry) && isDrawn() && !state.playing
      ? entry.pointer + requestFor(entry, "").text
      : "";
  if (wanted !== subject) drawing.abort();
  if (wanted !== subject && wanted && entry) drawTiles(entry);
  subject = wanted;
  const current = fold(asText(entry?.layer.blend ?? keysOf("Layer").blend.default));
  for (const { mode, button } of tiles) button.ariaPressed = String(fold(mode) === current);
  byId("modes").style.setProperty("--tile-ratio", clamp(state.canvas.width / state.canvas.height, 0.75, 2));
}

export function startCompare() {
  tiles = usualNames(keysOf("Layer").blend).map((mode) => ({
    mode,
    ...tile(mode, { onclick: () => choose(mode) }),
  }));
  byId("modes").append(...tiles.map(({ button }) => button));
  byId("views").onchange = refresh;
  on(["result", "selection"], refresh);
}
