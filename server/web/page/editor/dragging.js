/** Picking, moving and resizing layers on the picture, by pointer and by keyboard. */
import { byId, follow, isModified } from "../shared/dom.js";
import { isWarped, placementOf } from "./boxes.js";
import { handles, screenScale, showsCanvas } from "./frame.js";
import { setKeys } from "./motion.js";
import { moved, resized } from "./moving.js";
import { layersAt } from "./picking.js";
import { cancel, edit, select, selected, state } from "./store.js";

/**
 * @typedef {import("./boxes.js").Placement} Placement
 * @typedef {import("./boxes.js").Point} Point
 * @typedef {import("./scene.js").Layer} Layer
 */

/** @type {Record<string, Point>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** A press that strays no further than this many pixels is a click. */
const SLACK = { mouse: 3, finger: 8 };

/** Whether the last press took hold of something, so that the browser must not scroll with it. */
let isHolding = false;

/** @param {PointerEvent} event */
const isFinger = (event) => event.pointerType === "touch";

/** @param {PointerEvent} event */
function layersUnder(event) {
  if (!showsCanvas()) return {};
  const { left, top } = byId("canvas").getBoundingClientRect();
  const scale = screenScale();
  return layersAt(
    { x: (event.clientX - left) / scale, y: (event.clientY - top) / scale },
    scale,
    isFinger(event),
  );
}

/**
 * @param {Layer} keys
 * @param {unknown} gesture
 */
function place(keys, gesture) {
  const entry = selected();
  if (entry) edit(() => setKeys(entry, keys), gesture);
}

/**
 * @param {PointerEvent} press
 * @param {Placement} held
 * @param {(origin: Placement, movement: Point, event: PointerEvent) => Layer} keysAfter
 * @param {() => void} [clicked] Called instead if the pointer hardly moves.
 */
function drag(press, held, keysAfter, clicked) {
  const origin = { ...held, entry: { ...held.entry, layer: structuredClone(held.entry.layer) } };
  const scale = screenScale();
  let hasMoved = false;
  const move = (/** @type {PointerEvent} */ event) => {
    const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
    if (!hasMoved && Math.hypot(across, down) <= (isFinger(press) ? SLACK.finger : SLACK.mouse)) return;
    hasMoved = true;
    place(keysAfter(origin, { x: across / scale, y: down / scale }, event), press);
  };
  isHolding = true;
  byId("canvas").focus({ preventScroll: true });
  select(held.entry.pointer);
  follow(press, move, (completed) => (completed ? hasMoved || clicked?.() : cancel(press)));
}

/** @param {PointerEvent} press */
function onPress(press) {
  isHolding = false;
  if (press.button !== 0 || !press.isPrimary) return;
  const index = handles.findIndex(({ knob }) => knob === press.target);
  const framed = index >= 0 && placementOf(state.selection);
  if (framed && isWarped(framed.entry.layer))
    return drag(press, framed, (origin, movement) => moved(origin, movement, index));
  if (framed)
    return drag(press, framed, (origin, movement, event) =>
      resized(origin, movement, handles[index].fraction, event.shiftKey),
    );
  const { clicked, dragged } = layersUnder(press);
  const pick = () => clicked && select(clicked.entry.pointer);
  if (dragged) drag(press, dragged, (origin, movement) => moved(origin, movement), pick);
  else
    follow(
      press,
      () => {},
      (completed) => completed && pick(),
    );
}

/** @param {KeyboardEvent} event */
function nudge(event) {
  const [placement, arrow] = [placementOf(state.selection), ARROWS[event.key]];
  if (!placement || !arrow || isModified(event)) return;
  event.preventDefault();
  const pixels = event.shiftKey ? 10 : 1;
  place(moved(placement, { x: arrow.x * pixels, y: arrow.y * pixels }), nudge);
}

export function startDragging() {
  const canvas = byId("canvas");
  canvas.onpointerdown = onPress;
  canvas.onkeydown = nudge;
  canvas.onpointermove = (/** @type {PointerEvent} */ event) => {
    if (!event.buttons) canvas.classList.toggle("over-layer", Boolean(layersUnder(event).dragged));
  };
  canvas.addEventListener(
    "touchstart",
    (/** @type {TouchEvent} */ event) => isHolding && event.cancelable && event.preventDefault(),
    { passive: false },
  );
}
