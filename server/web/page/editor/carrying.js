/** Dragging a row of the list to another place in the stack. */
import { byId, follow } from "../shared/dom.js";
import { clamp } from "../shared/values.js";
import { indexOf, put } from "./stacking.js";
import { state } from "./store.js";

/** @typedef {import("./scene.js").Entry} Entry */

/** The list scrolls while the pointer is this near to its edge, or past it. */
const EDGE = 16;
const MAX_PIXELS_A_FRAME = 24;
const SLACK = 4;

/** @type {() => HTMLElement[]} In the order of state.entries. */
export const rows = () => [...byId("layers").children];

/**
 * Under a group's row is the top of its own layers. Past the last row is the bottom of the scene.
 * @param {Entry} carried
 * @param {number} y
 * @returns {{row: HTMLElement, side: string, gap: import("./stacking.js").Gap} | undefined}
 */
function targetAt(carried, y) {
  const all = rows();
  const index = all.findIndex((row) => y < row.getBoundingClientRect().bottom);
  if (index < 0) return { row: all[all.length - 1], side: "below", gap: { group: undefined, index: 0 } };
  const [row, target] = [all[index], state.entries[index]];
  if ([target.layer, ...target.groups].includes(carried.layer)) return undefined;
  const { top, height } = row.getBoundingClientRect();
  const isAbove = y < top + height / 2;
  if (!isAbove && target.layer.layers)
    return { row, side: "within", gap: { group: target.layer, index: target.layer.layers.length } };
  return {
    row,
    side: isAbove ? "above" : "below",
    gap: { group: target.groups.at(-1), index: indexOf(target) + Number(isAbove) },
  };
}

function clearMarks() {
  for (const row of rows()) row.classList.remove("above", "below", "within", "carried");
}

/**
 * @param {number} y
 * @returns {number} The same, but within the part of the list that is in sight.
 */
function scrollTowards(y) {
  const scroller = byId("layer-scroller");
  const { top, bottom } = scroller.getBoundingClientRect();
  const past = y - clamp(y, top + EDGE, Math.min(bottom, innerHeight) - EDGE);
  scroller.scrollTop += clamp(past, -MAX_PIXELS_A_FRAME, MAX_PIXELS_A_FRAME);
  return clamp(y, top, bottom);
}

/** @param {PointerEvent} press */
export function carry(press) {
  const index = rows().findIndex((row) => row.children[0].contains(/** @type {Node} */ (press.target)));
  if (index < 0 || press.button !== 0 || !state.editable) return;
  const entry = state.entries[index];
  /** @type {ReturnType<typeof targetAt>} */
  let target;
  let y = press.clientY;
  let frame = 0;
  const track = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(track);
    target = targetAt(entry, scrollTowards(y));
    clearMarks();
    target?.row.classList.add(target.side);
    rows()[index].classList.add("carried");
  };
  const move = (/** @type {PointerEvent} */ event) => {
    y = event.clientY;
    if (frame || Math.abs(y - press.clientY) > SLACK) track();
  };
  follow(press, move, (completed) => {
    cancelAnimationFrame(frame);
    clearMarks();
    if (completed && target) put(entry, target.gap);
  });
}
