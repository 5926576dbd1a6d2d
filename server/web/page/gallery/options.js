/** The fields beside an asset. */
import { amount, colour, fraction, menu, strip } from "../shared/controls.js";
import { element } from "../shared/dom.js";
import { headingField, sideBySide } from "../shared/form.js";
import { pickAsset } from "../shared/picker.js";
import { keysOf, layerKeys, usualNames } from "../shared/schema.js";
import { asText, labelOf, lastName } from "../shared/values.js";
import { compares } from "./pictures.js";
import { USUAL_FPS } from "./scenes.js";
import { adjust, DEFAULTS, view } from "./view.js";

/**
 * @typedef {import("../shared/controls.js").Kind} Kind
 * @typedef {import("../shared/form.js").Field} Field
 * @typedef {import("./view.js").View} View
 */

/** @type {Kind} A button that names an asset, and opens the dialog to choose another. */
function assetChoice(_, set) {
  const input = element("button", { type: "button", className: "choice", onclick: () => pickAsset(set) });
  const show = (/** @type {string | undefined} */ path) =>
    Object.assign(input, { textContent: path ? lastName(path) : "Choose an asset…", title: path ?? "" });
  return { input, show };
}

/** @type {(name: keyof View, kind: Kind, schema?: Field["schema"], more?: Partial<Field>) => Field} */
const field = (name, kind, schema = {}, more = {}) => ({
  id: name,
  label: labelOf(name),
  kind,
  schema,
  value: view[name] || undefined,
  set: (value) => adjust({ [name]: asText(value ?? DEFAULTS[name]) }),
  ...more,
});

/** @returns {Field[]} */
function backdropFields() {
  const setColour = (/** @type {unknown} */ value) => adjust({ backdrop: asText(value), over: "" });
  const remove = view.over ? () => adjust({ over: "" }) : undefined;
  return [
    headingField("options", "Backdrop"),
    field(
      "backdrop",
      colour,
      { default: "transparent", placeholder: "checker" },
      { label: "Colour", set: setColour },
    ),
    field("over", assetChoice, {}, { label: "Asset", set: (over) => adjust({ over, backdrop: "" }), remove }),
  ];
}

/** @returns {Field[]} */
function flipbookFields() {
  const count = (/** @type {"columns" | "rows"} */ name) =>
    field(
      name,
      amount,
      { default: 1, minimum: 1 },
      { set: (value) => adjust({ [name]: asText(value), frame: "" }) },
    );
  return [
    headingField("options", "Flipbook"),
    ...sideBySide(count("columns"), count("rows")),
    field("fps", amount, { default: USUAL_FPS, minimum: 1 }, { label: "Frames/s" }),
  ];
}

/** @returns {Field[]} */
function comparisonFields() {
  const set = (/** @type {string} */ against) =>
    adjust({ against, show: view.show === "difference" ? view.show : "swipe" });
  const remove = view.against ? () => adjust({ against: "", show: DEFAULTS.show }) : undefined;
  const split = field(
    "split",
    fraction,
    { minimum: 0, maximum: 1, default: Number(DEFAULTS.split) },
    { label: "Swipe" },
  );
  return [
    headingField("options", "Compare"),
    field("against", assetChoice, {}, { label: "With", set, remove }),
    ...(view.show === "swipe" && compares(view) ? [split] : []),
  ];
}

/** @returns {Field[]} Those that have a say in what is shown. */
export function optionFields() {
  if (view.show === "difference" && compares(view)) return comparisonFields();
  const keys = layerKeys("image");
  const isSheet = view.show === "blends";
  return [
    headingField("options", "Look"),
    ...(isSheet
      ? []
      : [field("channel", strip, keys.channel, { className: "stacked" }), field("blend", menu, keys.blend)]),
    field("alpha", menu, {
      enum: usualNames(keys.alpha),
      placeholder: "as it appears",
      description: keys.alpha.description,
    }),
    field("blending", strip, keysOf("Canvas").blending),
    ...backdropFields(),
    ...flipbookFields(),
    ...comparisonFields(),
  ];
}
