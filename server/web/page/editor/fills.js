/** The fields of a fill: flat, a gradient with its stops, or a checker. */
import { hexOf } from "../shared/colours.js";
import { amount, colour, menu } from "../shared/controls.js";
import { element } from "../shared/dom.js";
import { actionField } from "../shared/form.js";
import { isObject } from "../shared/values.js";
import { fieldFor, slotWithin } from "./slots.js";

/**
 * @typedef {import("../shared/form.js").Field} Field
 * @typedef {import("./slots.js").Slot} Slot
 */

/** @type {Record<string, unknown>} The key that makes each pattern, and what it starts as. */
const PATTERNS = { linear: 90, radial: true, checker: 16 };
const FIRST_COLOUR = "#ffb020";
const SECOND_COLOUR = "#ff4d6d";

/** @param {any} stop */
const colourOf = (stop) => (isObject(stop) ? stop.color : stop);

/** @type {(fill: any) => unknown[]} */
const stopsOf = (fill) => (Array.isArray(fill?.stops) ? fill.stops : []);

/**
 * The same colours in another kind of fill.
 * @param {any} fill
 * @param {string} kind
 * @param {unknown} preset The colour of an absent fill.
 */
function converted(fill, kind, preset) {
  const stops = stopsOf(fill);
  const first = (isObject(fill) ? colourOf(stops[0]) : fill) ?? preset ?? FIRST_COLOUR;
  if (!(kind in PATTERNS)) return kind === "flat" ? first : undefined;
  const pair = [first, colourOf(stops.at(-1)) ?? SECOND_COLOUR];
  return { [kind]: PATTERNS[kind], stops: kind === "checker" || stops.length < 2 ? pair : stops };
}

/**
 * A stop's colour beside its place.
 * @type {import("../shared/controls.js").Kind}
 */
function stop(_, set, label) {
  /** @type {{color?: unknown, at?: unknown}} */
  let parts = {};
  const setPart = (/** @type {object} */ part) => {
    const { color, at } = { ...parts, ...part };
    set(at === undefined ? (color ?? "") : { at, color: color ?? "" });
  };
  const paint = colour({}, (color) => setPart({ color }), label);
  const place = amount(
    { minimum: 0, maximum: 1, step: 0.05, placeholder: "at" },
    (at) => setPart({ at }),
    label,
  );
  Object.assign(place.input, { ariaLabel: `${label} at`, className: "at" });
  const show = (/** @type {any} */ value) => {
    parts = isObject(value) ? value : { color: value };
    paint.show(parts.color);
    place.show(parts.at);
  };
  return {
    input: paint.input,
    show,
    whole: element("div", { className: "pair" }, paint.whole ?? "", place.input),
  };
}

/** @type {(slot: Slot, isGradient: boolean) => Field[]} */
function stopFields(slot, isGradient) {
  const [list, stops] = [slotWithin(slot, "stops"), stopsOf(slot.value)];
  const fields = stops.map((_, index) => {
    const item = { ...slotWithin(list, index, {}), label: `Stop ${index + 1}` };
    return fieldFor(item, { kind: stop, remove: stops.length > 2 ? () => item.set(undefined) : undefined });
  });
  const add = () => list.set([...stops, hexOf(colourOf(stops[0])).replace(/ff$/, "")]);
  return isGradient ? [...fields, actionField(`${list.pointer}:add`, "Add a stop", add)] : fields;
}

/** @type {(slot: Slot) => Field[]} A key with no default may be absent, unless it is the layer's content. */
export function fillFields(slot) {
  const { pointer, label, value, schema } = slot;
  const isContent = pointer.endsWith("/fill");
  const canBeAbsent = !isContent && schema.default === undefined;
  const pattern = isObject(value) ? Object.keys(PATTERNS).find((key) => key in value) : undefined;
  const kind = pattern ?? (value === undefined && canBeAbsent ? "none" : "flat");
  /** @type {Field} */
  const chooser = {
    id: `${pointer}:kind`,
    label: isContent ? "Kind" : label,
    kind: menu,
    schema: { enum: [...(canBeAbsent ? ["none"] : []), "flat", ...Object.keys(PATTERNS)], default: "flat" },
    value: kind,
    set: (chosen) => slot.set(converted(value, chosen, schema.default)),
  };
  const set = (/** @type {unknown} */ typed) => slot.set(typed ?? (schema.default ? undefined : ""));
  if (!pattern)
    return kind === "none"
      ? [chooser]
      : [chooser, fieldFor(slot, { label: label === "Colour" ? "Value" : "Colour", set })];
  const own = slotWithin(slot, pattern);
  const measure = {
    label: pattern === "linear" ? "Angle" : "Squares",
    kind: amount,
    set: (/** @type {unknown} */ typed) => own.set(typed ?? PATTERNS[pattern]),
  };
  return [
    chooser,
    ...(pattern === "radial" ? [] : [fieldFor(own, measure)]),
    ...stopFields(slot, pattern !== "checker"),
  ];
}
