/** The scene with the selected layer in every blend mode, side by side. */
import { composite, inBackground } from "./daemon.js";
import { byId, decodeImage, tile } from "./dom.js";
import { fold, schemaOf, usualNames } from "./facts.js";
import { asText, isOff, layersWith, titleOf, within } from "./scene.js";
import { edit, on, selected, state } from "./store.js";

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
  const { scene } = state;
  const layer = { ...entry.layer, blend, fragment: undefined, visible: undefined };
  return JSON.stringify({
    ...scene,
    layers: layersWith(scene, entry, layer),
    output: { ...scene.output, ...within(SIDE) },
  });
}

/** @param {string} mode */
function choose(mode) {
  const layer = selected()?.layer ?? {};
  edit(() => {
    layer.blend = mode;
    delete layer.fragment;
  });
}

/** @param {import("./scene.js").Entry} entry */
async function draw(entry) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const jobs = tiles.map(({ mode, art }) => ({ art, request: requestFor(entry, mode) }));
  for (const { art } of tiles) art.classList.add("stale");
  byId("modes").ariaBusy = "true";
  await inBackground(jobs, signal, async ({ art, request }) => {
    const shown = await composite(request, signal)
      .then(({ blob }) => decodeImage(blob))
      .catch((problem) => problem.title ?? "");
    if (signal.aborted) return;
    art.replaceChildren(shown);
    art.classList.remove("stale");
  });
  if (!signal.aborted) byId("modes").ariaBusy = "false";
}

/** @param {import("./scene.js").Entry | undefined} entry */
function obstacle(entry) {
  if (state.problem || !state.editable) return "The modes are drawn once the scene renders.";
  if (!entry) return "Add a layer to see it in every blend mode.";
  return isOff(entry.layer.isolate)
    ? "A pass-through group has no blend mode; select one of its layers."
    : "";
}

function refresh() {
  const open = byId("show-compare").checked;
  const entry = selected();
  byId("stage").hidden = open;
  byId("compare").hidden = !open;
  byId("modes").hidden = Boolean(obstacle(entry));
  byId("compare-note").textContent =
    obstacle(entry) || `“${titleOf(entry?.layer ?? {})}” in every blend mode. Choose one to use it.`;
  if (!open || !entry || obstacle(entry)) {
    drawing.abort();
    subject = "";
    return;
  }
  const current = fold(asText(entry.layer.blend ?? schemaOf("Layer", "blend").default));
  for (const { mode, button } of tiles) button.ariaPressed = String(fold(mode) === current);
  byId("modes").style.setProperty(
    "--tile-ratio",
    Math.min(Math.max(state.canvas.width / state.canvas.height, 0.75), 2),
  );
  const wanted = entry.pointer + requestFor(entry, "");
  if (wanted !== subject) draw(entry);
  subject = wanted;
}

export function startCompare() {
  tiles = usualNames(schemaOf("Layer", "blend")).map((mode) => ({ mode, ...tile(mode, () => choose(mode)) }));
  for (const { art } of tiles) art.classList.add("checker");
  byId("modes").append(...tiles.map(({ button }) => button));
  byId("views").onchange = refresh;
  on(["result", "selection"], refresh);
}
