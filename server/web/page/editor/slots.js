/** Places for values in a scene, and the input that suits each by its schema. */
import {
  amount,
  anything,
  colour,
  fraction,
  menu,
  strip,
  structure,
  tick,
  words,
} from "../shared/controls.js";
import { formOf, keysWithin, usualNames } from "../shared/schema.js";
import { isObject, labelOf } from "../shared/values.js";
import { problemPointer, state } from "./store.js";

/**
 * @typedef {import("../shared/controls.js").Schema} Schema
 * @typedef {import("../shared/form.js").Field} Field
 *
 * @typedef {object} Slot A place for a value.
 * @property {string} pointer
 * @property {string} label
 * @property {Schema} schema
 * @property {any} value
 * @property {(value: unknown) => void} set
 */

/** @param {Schema} schema */
function kindFor(schema) {
  const names = usualNames(schema);
  const isNumber = formOf(schema, "number") ?? formOf(schema, "integer");
  if (formOf(schema, "Color")) return colour;
  if (names.length) return names.length === 2 && schema.default !== undefined ? strip : menu;
  if (isNumber) return schema.minimum === 0 && schema.maximum === 1 ? fraction : amount;
  if (schema.type === "boolean") return tick;
  if (schema.type === "string") return words;
  return schema.type === "array" || schema.type === "object" ? structure : anything;
}

/**
 * @param {Slot} slot
 * @param {Partial<Field>} more
 * @returns {Field}
 */
export function fieldFor({ pointer, label, schema, value, set }, more = {}) {
  const complaint = problemPointer() === pointer ? state.problem?.message : "";
  const step = (schema.maximum ?? Infinity) <= 10 && !formOf(schema, "integer") ? 0.1 : 1;
  return {
    id: pointer,
    label,
    kind: kindFor(schema),
    schema: { step, ...schema },
    value,
    set,
    complaint,
    ...more,
  };
}

/**
 * @param {Slot} outer Of an object, or of a list if the key is a number.
 * @param {string | number} key
 * @param {Schema} schema
 * @returns {Slot}
 */
export function slotWithin(outer, key, schema = keysWithin(outer.schema)[key]) {
  const set = (/** @type {unknown} */ value) => {
    if (typeof key === "number")
      return outer.set(outer.value.toSpliced(key, 1, ...(value === undefined ? [] : [value])));
    const members = Object.entries({ ...(isObject(outer.value) && outer.value), [key]: value });
    outer.set(Object.fromEntries(members.filter(([, inner]) => inner !== undefined)));
  };
  return {
    pointer: `${outer.pointer}/${key}`,
    label: labelOf(String(key)),
    schema,
    value: outer.value?.[key],
    set,
  };
}
