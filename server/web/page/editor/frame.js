/** The frame round the selected layer, and its handles. */
import { byId, element } from "../shared/dom.js";
import { CORNERS, isWarped, outlineOf, placements, pointOf } from "./boxes.js";
import { on, state } from "./store.js";

/** @typedef {import("./boxes.js").Point} Point */

const SIDES = CORNERS.map((from, index) => {
  const to = CORNERS[(index + 1) % CORNERS.length];
  return { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
});

const CURSORS = ["ew", "nwse", "ns", "nesw"];

/** In the screen's pixels. Handles on a smaller frame would leave nothing of it to drag. */
const ROOM_FOR_HANDLES = matchMedia("(pointer: coarse)").matches ? 72 : 24;

/** The corners come first. */
export const handles = [...CORNERS, ...SIDES].map((fraction) => ({
  fraction,
  knob: element("div", { className: "handle" }),
}));

/** False if the output is cropped or padded, as the picture is then no map of the canvas. */
export function showsCanvas() {
  const { naturalWidth, naturalHeight } = byId("picture");
  const { width, height } = state.canvas;
  const isAlike = Math.abs(naturalWidth * height - naturalHeight * width) <= Math.max(width, height);
  return isAlike && state.editable && !state.problem && !state.playing;
}

/** The screen's pixels to one of the canvas's. */
export const screenScale = () => byId("canvas").getBoundingClientRect().width / state.canvas.width;

/** @param {import("./boxes.js").Placement} placement */
function showHandles(placement) {
  const { box, entry } = placement;
  const outline = outlineOf(placement);
  const middle = pointOf(placement, { x: 0.5, y: 0.5 });
  const [isWide, isTall] = [box.width, box.height].map((side) => side * screenScale() >= ROOM_FOR_HANDLES);
  handles.forEach(({ fraction, knob }, index) => {
    const { x, y } = outline[index] ?? pointOf(placement, fraction);
    const eighth = Math.round(
      (4 * Math.atan2((y - middle.y) / box.height, (x - middle.x) / box.width)) / Math.PI,
    );
    const hasRoom = (isWide || fraction.x === 1) && (isTall || fraction.y === 1);
    knob.hidden = isWarped(entry.layer) ? index >= outline.length : !hasRoom;
    knob.style.left = `${(100 * x) / state.canvas.width}%`;
    knob.style.top = `${(100 * y) / state.canvas.height}%`;
    knob.style.cursor = `${CURSORS[(eighth + 4) % 4]}-resize`;
  });
}

function showFrame() {
  const framed = showsCanvas() ? placements().filter(({ entry }) => entry.pointer === state.selection) : [];
  const path = framed.map(
    (placement) =>
      `M${outlineOf(placement)
        .map(({ x, y }) => `${x} ${y}`)
        .join("L")}z`,
  );
  byId("frame").hidden = framed.length === 0;
  byId("outline").setAttribute("viewBox", `0 0 ${state.canvas.width} ${state.canvas.height}`);
  for (const line of byId("outline").children) line.setAttribute("d", path.join(""));
  if (framed.length) showHandles(framed[0]);
}

export function startFrame() {
  byId("frame").append(...handles.map(({ knob }) => knob));
  on(["selection", "result"], showFrame);
  new ResizeObserver(showFrame).observe(byId("canvas"));
}
