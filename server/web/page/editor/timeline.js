/** The bar under a scene that moves. Playing asks for the still of each moment, as fast as the daemon draws them. */
import { byId, element } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { amountOf, rounded } from "../shared/values.js";
import { momentsOf, moves } from "./motion.js";
import { announce, endGesture, on, selected, state } from "./store.js";

const USUAL_FPS = 24;

/** When playing was at 0, by performance.now(). */
let origin = 0;
let nextFrame = 0;

/** What the markers stand for. They are made anew only when that changes, as one may have the focus. */
let marked = "";

const span = () => state.duration || 1;
const fps = () => amountOf(state.scene.animation?.fps) || USUAL_FPS;

/** @param {number} time */
function goTo(time, playing = false) {
  clearTimeout(nextFrame);
  Object.assign(state, { time: rounded(time), playing });
  endGesture();
  announce("time");
}

export function togglePlaying() {
  if (!moves()) return;
  origin = performance.now() - 1000 * state.time;
  goTo(state.time, !state.playing);
}

function playOn() {
  clearTimeout(nextFrame);
  if (!state.playing) return;
  if (state.problem || !moves()) return goTo(state.time);
  const elapsed = (performance.now() - origin) / 1000;
  const next = Math.floor(elapsed * fps() + 1) / fps();
  nextFrame = setTimeout(
    () => requestAnimationFrame(() => state.playing && goTo(next % span(), true)),
    1000 * (next - elapsed),
  );
}

/** @param {number} moment */
function marker(moment) {
  const ariaLabel = `Go to the keyframe at ${rounded(moment)} s`;
  const button = element("button", { ariaLabel, title: ariaLabel, onclick: () => goTo(moment) });
  button.style.left = `${100 * Math.min(moment / span(), 1)}%`;
  return button;
}

function showMarkers() {
  const entry = selected();
  const moments = entry ? momentsOf(entry) : [];
  if (marked !== `${moments}/${span()}`) byId("markers").replaceChildren(...moments.map(marker));
  marked = `${moments}/${span()}`;
}

function showTime() {
  const label = state.playing ? "Pause" : "Play";
  if (state.editable) byId("timeline").hidden = !moves();
  if (byId("play").ariaLabel !== label) byId("play").replaceChildren(icon(label.toLowerCase()));
  Object.assign(byId("play"), { ariaLabel: label, title: `${label} (Space)` });
  Object.assign(byId("moment"), { max: Math.ceil(span() * fps()), value: Math.round(state.time * fps()) });
  byId("clock").textContent = byId("moment").ariaValueText =
    `${state.time.toFixed(2)} / ${span().toFixed(2)} s`;
}

export function startTimeline() {
  byId("play").onclick = togglePlaying;
  byId("moment").oninput = () => goTo(Math.min(byId("moment").valueAsNumber / fps(), span()));
  on(["result", "time"], showTime);
  on(["result", "selection"], showMarkers);
  on(["result"], playOn);
}
