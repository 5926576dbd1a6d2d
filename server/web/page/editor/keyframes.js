/** The fields that animate a layer. Once a key is in its keyframes, changing it sets it at the moment shown. */
import { menu } from "../shared/controls.js";
import { actionField, headingField } from "../shared/form.js";
import { isOff } from "../shared/values.js";
import { followFormat } from "./consequences.js";
import { FIRST_DURATION, keyframesOf, moves, presentKeyframe, presentValue, takeKeyframe } from "./motion.js";
import { assign } from "./scene.js";
import { edit, selected } from "./store.js";

/** @typedef {import("./scene.js").Entry} Entry */

const EASINGS = ["linear", "ease", "ease-in", "ease-out", "ease-in-out", "step"];

/** @type {(change: (entry: Entry, scene: import("./scene.js").Scene) => void) => void} */
function editSelected(change) {
  const entry = selected();
  if (entry) edit((scene) => change(entry, scene));
}

/** A still scene gets a length to move in, and a format that can move. */
function add() {
  editSelected((entry, scene) => {
    if (!moves()) scene.animation = { duration: FIRST_DURATION, ...scene.animation };
    if (!/gif|apng|webp|auto/i.test(scene.output?.format)) {
      scene.output = { ...scene.output, format: "webp" };
      followFormat(scene);
    }
    const turns = !entry.layer.corners && !isOff(entry.layer.isolate);
    const presets = Object.entries({ x: 0, y: 0, opacity: 1, ...(turns && { rotate: 0 }) });
    const values = presets.map(([key, preset]) => [key, presentValue(entry, key) ?? preset]);
    assign(takeKeyframe(entry), Object.fromEntries(values));
  });
}

function remove() {
  editSelected((entry) => {
    const others = keyframesOf(entry.layer).filter((keyframe) => keyframe !== presentKeyframe(entry));
    assign(entry.layer, { keyframes: others.length ? others : undefined });
  });
}

/** @type {(entry: Entry) => import("../shared/form.js").Field[]} */
export function keyframeFields(entry) {
  const keyframe = presentKeyframe(entry);
  const easing = {
    id: "easing",
    label: "Easing",
    kind: menu,
    schema: { enum: EASINGS, default: EASINGS[0], description: "Leads to the next keyframe." },
    value: keyframe?.easing,
    set: (/** @type {string} */ name) =>
      editSelected((present) => assign(takeKeyframe(present), { easing: name })),
  };
  return [
    headingField("layer", "Animation"),
    ...(keyframe
      ? [easing, actionField("keyframe", "Remove this keyframe", remove)]
      : [actionField("keyframe", "Add a keyframe", add)]),
  ];
}
