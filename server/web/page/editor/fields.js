/** From a key's schema to its fields, so that a key which the daemon gains has them by itself. */
import { tick } from "../shared/controls.js";
import { actionField, headingField } from "../shared/form.js";
import { formOf, keysWithin, usualNames } from "../shared/schema.js";
import { isOn } from "../shared/values.js";
import { fillFields } from "./fills.js";
import { fieldFor, slotWithin } from "./slots.js";
import { announce } from "./store.js";

/**
 * @typedef {import("../shared/form.js").Field} Field
 * @typedef {import("./slots.js").Slot} Slot
 */

/** @type {Record<string, object>} What an object starts as, where an empty one would show nothing or be wrong. */
const STARTERS = {
  shadow: { y: 4, blur: 6, color: "#00000080" },
  border: { width: 2 },
  stroke: { width: 2 },
  frames: { columns: 2 },
};

/** @type {Set<string>} The objects whose every key is shown. */
const unfolded = new Set();

/** @type {(slot: Slot) => Field[]} A box to tick, and under it the object's own keys. */
function objectFields(slot) {
  const starter = STARTERS[String(slot.pointer.split("/").at(-1))] ?? {};
  const set = (/** @type {unknown} */ ticked) => slot.set(ticked ? starter : undefined);
  const inner = isOn(slot.value)
    ? Object.keys(keysWithin(slot.schema)).map((key) => slotWithin(slot, key))
    : [];
  return [
    fieldFor(slot, { kind: tick, set }),
    ...inner.map((member) => fieldFor(member, { className: "inner" })),
  ];
}

/** @type {(slot: Slot) => Field[]} */
export function fieldsFor(slot) {
  if (!slot.schema) return [];
  if (formOf(slot.schema, "Pattern")) return fillFields(slot);
  const keys = keysWithin(slot.schema);
  const canBeTicked = Object.keys(keys).length && !keys.image && !usualNames(slot.schema).length;
  return canBeTicked ? objectFields(slot) : [fieldFor(slot)];
}

/**
 * The keys that have no place of their own in a form: those that are set, and the others on request.
 * @param {string} owner Names the object, for the purpose of staying unfolded.
 * @param {Slot[]} slots
 * @returns {Field[]}
 */
export function remainingFields(owner, slots) {
  const isOpen = unfolded.has(owner);
  const inUse = (/** @type {Slot} */ { value, pointer }) =>
    value !== undefined || document.activeElement?.id === pointer;
  const shown = slots.filter((slot) => isOpen || inUse(slot));
  const toggle = () => {
    if (!unfolded.delete(owner)) unfolded.add(owner);
    announce("selection");
  };
  return [
    ...(shown.length ? [headingField(owner, "More")] : []),
    ...shown.flatMap(fieldsFor),
    actionField(`${owner}:unfold`, isOpen ? "Show fewer keys" : "Show all keys", toggle),
  ];
}
