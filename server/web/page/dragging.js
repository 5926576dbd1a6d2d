/** Picking and moving layers on the picture, by pointer and by keyboard. */
import { byId } from "./dom.js";
import { covers, footprintOf, shiftFootprint } from "./footprints.js";
import { moved } from "./moving.js";
import { isOff } from "./scene.js";
import { edit, on, select, selected, state } from "./store.js";

/** @typedef {import("./scene.js").Entry} Entry */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A press that strays no further than this many pixels is a click. */
const SLACK = 3;

/** False if the output is cropped or padded, as the picture is then no map of the canvas. */
function showsCanvas() {
  const { naturalWidth, naturalHeight } = byId("picture");
  const { width, height } = state.canvas;
  return state.editable && Math.abs(naturalWidth * height - naturalHeight * width) <= Math.max(width, height);
}

/** @param {Entry} entry */
const isSeen = ({ layer, groups }) => ![layer, ...groups].some(({ visible }) => isOff(visible));

/**
 * The topmost layer there is the one to click. The selected one is dragged even from under a larger one.
 * @param {PointerEvent} event
 */
function layersAt({ clientX, clientY }) {
  if (!showsCanvas()) return {};
  const box = byId("canvas").getBoundingClientRect();
  const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  const topmost = state.entries.find(
    (entry) => !entry.layer.layers && isSeen(entry) && covers(entry, { x, y }),
  );
  const current = selected();
  const frame = footprintOf(state.selection)?.bounds;
  const rival = topmost && footprintOf(topmost.pointer)?.bounds;
  const holds =
    current &&
    frame &&
    isSeen(current) &&
    x >= frame.left &&
    x <= frame.left + frame.width &&
    y >= frame.top &&
    y <= frame.top + frame.height &&
    (!rival ||
      topmost.groups.includes(current.layer) ||
      frame.width * frame.height <= rival.width * rival.height);
  return { clicked: topmost, dragged: holds ? current : topmost };
}

/**
 * @param {import("./scene.js").Layer} keys
 * @param {unknown} gesture
 */
const place = (keys, gesture) => edit(() => Object.assign(selected()?.layer ?? {}, keys), gesture);

/** @param {PointerEvent} press */
function drag(press) {
  const { clicked, dragged } = layersAt(press);
  if (press.button !== 0 || !dragged) return;
  const canvas = byId("canvas");
  const origin = { ...dragged, layer: { ...dragged.layer } };
  const scale = state.canvas.width / canvas.getBoundingClientRect().width;
  /** @type {number[] | undefined} */
  let last;
  select(dragged.pointer);
  canvas.setPointerCapture(press.pointerId);
  canvas.onpointermove = (/** @type {PointerEvent} */ event) => {
    const [across, down] = [(event.clientX - press.clientX) * scale, (event.clientY - press.clientY) * scale];
    if (!last && Math.hypot(across, down) <= SLACK * scale) return;
    shiftFootprint(dragged.pointer, across - (last?.[0] ?? 0), down - (last?.[1] ?? 0));
    last = [across, down];
    place(moved(origin, state.canvas, across, down), press);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    Object.assign(canvas, { onpointermove: hover, onpointerup: null, onpointercancel: null });
    if (!last && clicked) select(clicked.pointer);
  };
}

/** @param {PointerEvent} event */
function hover(event) {
  byId("canvas").classList.toggle("over-layer", Boolean(layersAt(event).dragged));
}

/** @param {KeyboardEvent} event */
function nudge(event) {
  const entry = selected();
  if (!entry || !ARROWS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
  shiftFootprint(entry.pointer, across, down);
  place(moved(entry, state.canvas, across, down), nudge);
}

function showFrame() {
  const entry = selected();
  const bounds = entry && isSeen(entry) && showsCanvas() ? footprintOf(entry.pointer)?.bounds : undefined;
  byId("frame").hidden = !bounds;
  for (const [side, fraction] of Object.entries(bounds ?? {}))
    byId("frame").style[side] = `${100 * fraction}%`;
}

export function startDragging() {
  Object.assign(byId("canvas"), { onpointerdown: drag, onpointermove: hover, onkeydown: nudge });
  on(["selection", "footprints", "result"], showFrame);
}
