/** The fields of the scene itself, and of a template's variables. */
import { anything, structure, tick, words } from "../shared/controls.js";
import { actionField, headingField, sideBySide } from "../shared/form.js";
import { keysOf, keysWithin } from "../shared/schema.js";
import { followFormat } from "./consequences.js";
import { fieldsFor, remainingFields } from "./fields.js";
import { moves } from "./motion.js";
import { valuesFor } from "./samples.js";
import { assign } from "./scene.js";
import { fieldFor, slotWithin } from "./slots.js";
import { change, edit, state } from "./store.js";

/**
 * @typedef {import("../shared/form.js").Field} Field
 * @typedef {import("./slots.js").Slot} Slot
 */

/**
 * @param {string} part A key at the top of the scene.
 * @returns {Record<string, Slot>} Of each key within it.
 */
function slotsIn(part) {
  const schema = keysOf("Scene")[part];
  const slotOf = (/** @type {string} */ key) => {
    const set = (/** @type {any} */ value) =>
      edit((scene) => {
        assign(scene, { [part]: Object.keys(value).length ? value : undefined });
        if (key === "format" && scene.output) followFormat(scene);
      }, `/${part}/${key}`);
    return slotWithin({ pointer: `/${part}`, label: "", schema, value: state.scene[part], set }, key);
  };
  return Object.fromEntries(Object.keys(keysWithin(schema)).map((key) => [key, slotOf(key)]));
}

/** @type {(slot: Slot, side: "width" | "height") => Field} */
const sizeField = (slot, side) =>
  fieldFor({ ...slot, schema: { ...slot.schema, actual: () => state.canvas[side] } });

/** @returns {Field[]} */
export function sceneForm() {
  const { width, height, background, ...canvas } = slotsIn("canvas");
  const { format, ...output } = slotsIn("output");
  const animation = Object.values(moves() ? slotsIn("animation") : {}).flatMap(fieldsFor);
  return [
    headingField("scene", "Canvas"),
    ...sideBySide(sizeField(width, "width"), sizeField(height, "height")),
    fieldFor({ ...background, label: "Colour", schema: { ...background.schema, default: "transparent" } }),
    ...Object.values(canvas).flatMap(fieldsFor),
    fieldFor(format),
    ...(animation.length ? [headingField("scene", "Animation"), ...animation] : []),
    ...remainingFields("output", Object.values(output)),
  ];
}

/** @param {unknown} preset A variable's default, or the guess for one that has none. */
function kindLike(preset) {
  if (typeof preset === "object") return structure;
  return { boolean: tick, string: words }[/** @type {string} */ (typeof preset)] ?? anything;
}

/** @returns {Field[]} */
export function variablesForm() {
  const presets = valuesFor(state.scene, {}) ?? {};
  const fields = Object.entries(valuesFor(state.scene, state.samples) ?? {}).map(([name, value]) => {
    const pointer = `/variables/${name}`;
    const set = (/** @type {unknown} */ sample) =>
      change({ samples: { ...state.samples, [name]: sample ?? "" } }, pointer);
    return fieldFor(
      { pointer, label: name, schema: {}, value, set },
      { kind: kindLike(presets[name]), className: typeof presets[name] === "object" ? "stacked" : "" },
    );
  });
  const isTried = Object.keys(presets).some((name) => Object.hasOwn(state.samples, name));
  return isTried
    ? [...fields, actionField("reset-samples", "Back to the defaults", () => change({ samples: {} }))]
    : fields;
}
