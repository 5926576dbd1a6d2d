/** The fields of the selected layer and of the scene. Keys that have none are still there in the JSON. */
import { amount, colour, fraction, menu, paragraph, strip, words } from "./controls.js";
import { byId, element } from "./dom.js";
import { capabilities, schemaOf } from "./facts.js";
import { isObject, isOff, kindOf } from "./scene.js";
import { edit, on, problemPointer, selected, state } from "./store.js";
import { stepsOf } from "./tokens.js";

/**
 * @typedef {object} Field
 * @property {string} label
 * @property {string} pointer Of its value in the scene.
 * @property {import("./controls.js").Kind} kind
 * @property {import("./facts.js").Schema} schema
 * @property {string} [className]
 *
 * @typedef {(Field | string)[]} Form A string is a heading.
 */

const MAX_STOP_FIELDS = 8;

/**
 * @param {string} object The name of its schema.
 * @param {string} base Its pointer.
 * @returns {(label: string, key: string, kind: Field["kind"], more?: Field["schema"]) => Field}
 */
const fieldsOf = (object, base) => (label, key, kind, more) => ({
  label,
  kind,
  pointer: `${base}/${key}`,
  schema: { ...schemaOf(object, key), ...more },
});

/** @type {(left: Field, right: Field) => Field[]} */
const sideBySide = (left, right) => [
  { ...left, className: "half" },
  { ...right, className: "half second" },
];

/**
 * For a value that cannot be left out: an empty field stands for the schema's default.
 * @type {(kind: Field["kind"]) => Field["kind"]}
 */
const required = (kind) => (schema, set, label) =>
  kind(schema, (value) => set(value ?? schema.default), label);

/** @type {(fill: any, base: string) => Form} */
function fillForm(fill, base) {
  if (!isObject(fill))
    return [fieldsOf("Layer", base)("Colour", "fill", required(colour), { default: "transparent" })];
  /** @type {unknown[]} */
  const stops = Array.isArray(fill.stops) ? fill.stops.slice(0, MAX_STOP_FIELDS) : [];
  const stopFields = stops.map((stop, index) => ({
    label: `Stop ${index + 1}`,
    kind: required(colour),
    pointer: `${base}/fill/stops/${index}${isObject(stop) ? "/color" : ""}`,
    schema: { default: "transparent" },
  }));
  const angle = fieldsOf("Pattern", `${base}/fill`)("Angle", "linear", required(amount), { default: 0 });
  return "linear" in fill ? [...stopFields, angle] : stopFields;
}

/** @returns {Form} */
function layerForm() {
  const entry = selected();
  if (!entry) return [];
  const { layer, pointer } = entry;
  const field = fieldsOf("Layer", pointer);
  const opacity = field("Opacity", "opacity", fraction);
  const box = [
    "Place",
    field("Anchor", "anchor", menu),
    ...sideBySide(field("X", "x", amount, { default: 0 }), field("Y", "y", amount, { default: 0 })),
    ...sideBySide(field("Width", "width", amount), field("Height", "height", amount)),
  ];
  const radius = field("Radius", "radius", amount, { default: 0 });
  if (isOff(layer.isolate)) return [field("Name", "name", words), opacity, ...box, radius];
  /** @type {Record<string, Form>} */
  const contents = {
    fill: ["Fill", ...fillForm(layer.fill, pointer)],
    image: ["Image", field("Alpha", "alpha", menu, { default: undefined }), field("Fit", "fit", menu)],
    text: [
      "Text",
      field("Text", "text", paragraph),
      field("Font", "font", menu, { enum: capabilities.fonts }),
      ...sideBySide(field("Size", "size", amount), field("Weight", "weight", amount)),
      field("Colour", "color", colour, { default: "black" }),
    ],
  };
  return [
    field("Name", "name", words),
    "Blending",
    field("Mode", "blend", menu),
    opacity,
    field("Tint", "tint", colour, { default: "white" }),
    field("Intensity", "intensity", amount),
    ...(contents[kindOf(layer)] ?? []),
    ...box,
    ...sideBySide(field("Rotate", "rotate", amount), radius),
    field("Blur", "blur", amount),
  ];
}

/** @returns {Form} */
function sceneForm() {
  const field = fieldsOf("Canvas", "/canvas");
  return [
    "Canvas",
    ...sideBySide(field("Width", "width", amount), field("Height", "height", amount)),
    field("Colour", "background", colour, { default: "transparent" }),
    field("Blending", "blending", strip),
    field("Range", "range", strip),
    fieldsOf("Output", "/output")("Format", "format", menu),
  ];
}

/** @param {string} pointer */
const valueAt = (pointer) => stepsOf(pointer).reduce((value, step) => value?.[step], state.scene);

/**
 * @param {string} pointer
 * @param {unknown} value Undefined removes the key.
 */
function setAt(pointer, value) {
  edit((scene) => {
    const steps = stepsOf(pointer);
    const key = String(steps.pop());
    const owner = steps.reduce(
      (outer, step) => (typeof outer[step] === "object" ? outer[step] : (outer[step] = {})),
      scene,
    );
    if (value === undefined) delete owner[key];
    else owner[key] = value;
  }, pointer);
}

/** @param {Field} field */
function build({ label, pointer, kind, schema, className = "" }) {
  const { input, whole = input, show } = kind(schema, (value) => setAt(pointer, value), label);
  const complaint = element("p", { className: "complaint", id: `${pointer}:complaint` });
  input.id = pointer;
  input.setAttribute("aria-describedby", complaint.id);
  const name = element("label", { htmlFor: pointer, title: schema.description ?? "" }, label);
  const update = () => {
    const isWrong = problemPointer() === pointer;
    show(valueAt(pointer));
    input.setAttribute("aria-invalid", String(isWrong));
    complaint.textContent = isWrong ? (state.problem?.message ?? "") : "";
  };
  return { row: element("div", { className: `field ${className}` }, name, whole, complaint), update };
}

/**
 * Builds the inputs anew only when other ones are called for, so that the focus stays where it is.
 * @param {HTMLElement} container
 * @param {() => Form} describe
 */
function keepFilled(container, describe) {
  let outline = "";
  /** @type {{row: HTMLElement, update?: () => void}[]} */
  let parts = [];
  on(["scene", "selection", "result"], () => {
    const form = describe();
    const wanted = form.map((item) => (typeof item === "string" ? item : item.pointer)).join();
    if (wanted !== outline) {
      outline = wanted;
      parts = form.map((item) => (typeof item === "string" ? { row: element("h3", {}, item) } : build(item)));
      container.replaceChildren(...parts.map(({ row }) => row));
    }
    for (const { update } of parts) update?.();
  });
}

export function startInspector() {
  keepFilled(byId("layer-fields"), layerForm);
  keepFilled(byId("scene-fields"), sceneForm);
}
