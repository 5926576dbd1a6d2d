/** The fields of the selected layer: the usual keys in sections, and after them all the rest. */
import { capabilities } from "../shared/connection.js";
import { amount, anything, menu, paragraph } from "../shared/controls.js";
import { actionField, headingField, remarkField, sideBySide } from "../shared/form.js";
import { describe } from "../shared/inspection.js";
import { formOf, keysOf, layerKeys, usualNames } from "../shared/schema.js";
import { asText, fold, isObject, isOff, labelOf } from "../shared/values.js";
import { placementOf } from "./boxes.js";
import { followLayerKey, LAYOUT_KEYS } from "./consequences.js";
import { fieldsFor, remainingFields } from "./fields.js";
import { selectedInspection } from "./images.js";
import { keyframeFields } from "./keyframes.js";
import { isAnimated, presentValue, setKeys } from "./motion.js";
import { contentOf, isInFlow } from "./scene.js";
import { fieldFor, slotWithin } from "./slots.js";
import { edit, selected } from "./store.js";

/**
 * @typedef {import("../shared/form.js").Field} Field
 * @typedef {import("./scene.js").Entry} Entry
 * @typedef {import("./slots.js").Slot} Slot
 */

/** @type {Record<string, string>} */
const LABELS = {
  blend: "Mode",
  qr: "Content",
  valign: "Vertical",
  line_height: "Leading",
  align_self: "Align",
  max_lines: "Lines",
};

/** @type {Record<string, unknown>} Defaults that the schema does not state. */
const DEFAULTS = { x: 0, y: 0, radius: 0, padding: 0, margin: 0, gap: 0, tint: "white", color: "black" };

/** @type {Record<string, string>} The section of each kind of content. Keys joined by + share a row. */
const CONTENTS = {
  image: "Image: image alpha fit position filter",
  fill: "Fill: fill",
  text: "Text: text font size+weight italic color align valign line_height+max_lines stroke",
  qr: "QR code: qr color level",
  layers: `Layout: layout ${LAYOUT_KEYS.join(" ")} clip`,
};

/** What a pass-through group has besides its box. */
const PASS_THROUGH_KEYS =
  /^(name|isolate|opacity|radius|mask|anchor|x|y|(min_|max_)?(width|height)|layout|clip|padding|margin|grow|shrink|align_self|absolute|each|as|if|unless|delay)$/;

/** @param {Entry} entry */
const sectionsOf = (entry) => [
  ": name",
  CONTENTS[contentOf(entry.layer)] ?? `Content: ${contentOf(entry.layer)}`,
  "Blending: blend opacity tint intensity",
  `Place: ${isInFlow(entry) ? "align_self grow+shrink margin" : "anchor"} x+y width+height rotate+radius ${entry.groups.at(-1)?.layout ? "absolute" : ""}`,
  "Looks: padding+blur background border shadow",
];

/** @type {(entry: Entry, key: string) => boolean} Whether the daemon would take it on the layer as it is. */
function applies(entry, key) {
  const { layer } = entry;
  if (key in layer) return true;
  if (key === "columns") return fold(layer.layout) === "grid";
  if ("layers" in layer && LAYOUT_KEYS.includes(key)) return Boolean(layer.layout);
  if (key === "rotate" || key === "tile") return !layer.corners && !isOff(layer.isolate);
  return !(key === "anchor" && isInFlow(entry)) && (!isOff(layer.isolate) || PASS_THROUGH_KEYS.test(key));
}

/** @type {(entry: Entry, key: string, schema: Slot["schema"]) => Slot} */
function slotOf(entry, key, schema) {
  const pointer = `${entry.pointer}/${key}`;
  const set = (/** @type {unknown} */ value) =>
    edit(() => {
      const present = selected() ?? entry;
      const before = present.layer[key];
      /* In a keyframe, a key that is left out would not have its default but its neighbours' value. */
      setKeys(present, { [key]: value ?? (isAnimated(present.layer, key) ? preset : undefined) });
      followLayerKey(present, key, before);
    }, pointer);
  const preset = schema.default ?? DEFAULTS[key];
  return {
    pointer,
    label: LABELS[key] ?? labelOf(key),
    schema: { ...schema, ...(preset !== undefined && { default: preset }) },
    value: presentValue(entry, key),
    set,
  };
}

/** @type {(slot: Slot) => Field[]} */
function imageFields(slot) {
  const found = selectedInspection();
  const addresses = isObject(slot.value)
    ? Object.keys(slot.value).filter((key) => typeof slot.value[key] === "string" && key !== "fallback")
    : [];
  const address = (/** @type {string} */ key) => {
    const inner = slotWithin(slot, key, keysOf("Source")[key] ?? {});
    return fieldFor(
      { ...inner, set: (text) => inner.set(text ?? "") },
      key === "ref" ? { label: "File" } : {},
    );
  };
  return [...(found ? [remarkField("image-facts", describe(found))] : []), ...addresses.map(address)];
}

/** @type {(slot: Slot) => Field[]} One box for plain text; for a list of runs, the words and the chief keys of each. */
function textFields(slot) {
  const runs = Array.isArray(slot.value) ? slot.value : undefined;
  const runSchema = formOf(slot.schema, "array")?.items;
  const add = actionField(`${slot.pointer}:add`, "Add a run in another style", () =>
    slot.set([...(runs ?? [slot.value]), { text: " more", weight: 700 }]),
  );
  if (!runs || !runSchema) return [fieldFor(slot, { kind: paragraph }), ...(runSchema ? [add] : [])];
  const runFields = runs.flatMap((value, index) => {
    const run = { ...slotWithin(slot, index, runSchema), value: isObject(value) ? value : { text: value } };
    const more = {
      label: `Run ${index + 1}`,
      kind: paragraph,
      remove: runs.length > 1 ? () => run.set(undefined) : undefined,
    };
    const [weight, color] = [weightField(slotWithin(run, "weight")), fieldFor(slotWithin(run, "color"))];
    return [
      fieldFor(slotWithin(run, "text"), more),
      ...[weight, color].map((field) => ({ ...field, className: "inner" })),
    ];
  });
  return [...runFields, add];
}

/** @type {(slot: Slot) => Field} The names stand for the hundreds, in their order. */
function weightField(slot) {
  const names = usualNames(slot.schema).map(fold);
  const actual = (/** @type {string} */ name) => 100 * (names.indexOf(fold(name)) + 1) || 400;
  return fieldFor({ ...slot, schema: { ...slot.schema, step: 100, actual } }, { kind: amount });
}

/** @type {(side: "width" | "height") => (slot: Slot, entry: Entry) => Field[]} */
const sizeFields =
  (side) =>
  (slot, { pointer }) => [
    fieldFor({
      ...slot,
      schema: { ...slot.schema, actual: (text) => (text ? undefined : placementOf(pointer)?.box[side]) },
    }),
  ];

/** @type {Record<string, (slot: Slot, entry: Entry) => Field[]>} Keys whose schema does not say all. */
const SPECIAL = {
  image: imageFields,
  text: textFields,
  qr: (slot) => [fieldFor(slot, { kind: paragraph, set: (text) => slot.set(asText(text)) })],
  font: (slot) => [fieldFor({ ...slot, schema: { enum: capabilities.fonts } }, { kind: menu })],
  weight: (slot) => [weightField(slot)],
  layout: (slot) => [
    fieldFor({ ...slot, schema: { ...slot.schema, default: undefined, placeholder: "none" } }),
  ],
  position: (slot) => [fieldFor(slot, Array.isArray(slot.value) ? { kind: anything } : {})],
  width: sizeFields("width"),
  height: sizeFields("height"),
};

/** @returns {Field[]} */
export function layerForm() {
  const entry = selected();
  if (!entry) return [];
  const keys = Object.entries(layerKeys(contentOf(entry.layer))).filter(([key]) => applies(entry, key));
  const unplaced = new Map(keys.map(([key, schema]) => [key, slotOf(entry, key, schema)]));
  for (const key of ["layers", "visible", "keyframes"]) unplaced.delete(key);
  const take = (/** @type {string} */ key) => {
    const slot = unplaced.get(key);
    unplaced.delete(key);
    return slot ? (SPECIAL[key] ?? fieldsFor)(slot, entry) : [];
  };
  const section = (/** @type {string} */ description) => {
    const [title, rows] = description.split(": ");
    const fields = rows.split(" ").flatMap((row) => {
      const parts = row.split("+").flatMap(take);
      return row.includes("+") && parts.length === 2 ? sideBySide(parts[0], parts[1]) : parts;
    });
    return title && fields.length ? [headingField("layer", title), ...fields] : fields;
  };
  const usual = sectionsOf(entry).flatMap(section);
  return [...usual, ...keyframeFields(entry), ...remainingFields("layer", [...unplaced.values()])];
}
