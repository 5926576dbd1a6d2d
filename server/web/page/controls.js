/** The kinds of input that a key can have. Each is built from the key's schema. */
import { element } from "./dom.js";
import { fold, usualNames } from "./facts.js";
import { amountOf, asText } from "./scene.js";

/**
 * @typedef {object} Control
 * @property {HTMLElement} input What the label names.
 * @property {HTMLElement} [whole] That, with whatever stands beside it.
 * @property {(value: any) => void} show Undefined is an absent key, here and for `set`.
 *
 * @typedef {(schema: import("./facts.js").Schema, set: (value: any) => void, label: string) => Control} Kind
 */

/**
 * Leaves alone what is being typed: "1." would otherwise turn back into "1".
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @returns {Control}
 */
const typed = (input) => ({
  input,
  show(value) {
    if (document.activeElement !== input) input.value = asText(value);
  },
});

/** @type {Kind} */
export function words(_, set) {
  const input = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  input.oninput = () => set(input.value || undefined);
  return typed(input);
}

/** @type {Kind} */
export function paragraph(_, set) {
  const input = element("textarea", { rows: 2, dir: "auto" });
  input.oninput = () => set(input.value);
  return typed(input);
}

/**
 * Text, as it may have a unit. The up and down keys step it within its range.
 * @type {Kind}
 */
export function amount({ minimum = -Infinity, maximum = Infinity, default: preset }, set) {
  const input = element("input", {
    type: "text",
    autocomplete: "off",
    placeholder: asText(preset ?? "auto"),
  });
  input.oninput = () => {
    const text = input.value.trim();
    set(text === "" ? undefined : Number.isFinite(Number(text)) ? Number(text) : text);
  };
  input.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stepped = (parseFloat(input.value || preset) || 0) + step * (event.shiftKey ? 10 : 1);
    input.value =
      Number(Math.min(Math.max(stepped, minimum), maximum).toFixed(3)) +
      input.value.replace(/^[\s\d.+-]*/, "");
    input.dispatchEvent(new Event("input"));
  };
  return typed(input);
}

/** @type {Kind} */
export function fraction({ minimum, maximum, default: preset }, set) {
  const input = element("input", { type: "range", min: minimum, max: maximum, step: 0.01 });
  const reading = element("span", { className: "reading", ariaHidden: "true" });
  input.oninput = () => set(input.valueAsNumber === preset ? undefined : input.valueAsNumber);
  const show = (/** @type {unknown} */ value) => {
    input.value = String(amountOf(value ?? preset));
    reading.textContent = input.ariaValueText = `${Math.round(100 * input.valueAsNumber)}%`;
  };
  return { input, show, whole: element("div", { className: "pair" }, input, reading) };
}

/**
 * A value that is not in the menu, such as another spelling or a blend equation, is added while it is there.
 * @type {Kind}
 */
export function menu(schema, set) {
  const names = [...(schema.default === undefined ? [""] : []), ...usualNames(schema)];
  const input = element("select", {}, ...names.map((name) => new Option(name || "default", name)));
  const other = new Option();
  input.onchange = () => set(input.value || undefined);
  const show = (/** @type {unknown} */ value) => {
    const text = asText(value ?? schema.default);
    const index = names.findIndex((name) => fold(name) === fold(text));
    other.text = text;
    if (index < 0) input.append(other);
    else other.remove();
    input.selectedIndex = index < 0 ? names.length : index;
  };
  return { input, show };
}

/** @type {Kind} */
export function strip(schema, set, label) {
  const radios = usualNames(schema).map((value) =>
    element("input", { type: "radio", name: label, value, onchange: () => set(value) }),
  );
  const labels = radios.map((radio) =>
    element(
      "label",
      {},
      radio,
      radio.value.replace(/rgb|hdr/, (letters) => letters.toUpperCase()),
    ),
  );
  const show = (/** @type {unknown} */ value) => {
    for (const radio of radios) radio.checked = fold(radio.value) === fold(asText(value ?? schema.default));
  };
  return { input: element("fieldset", { className: "segments", ariaLabel: label }, ...labels), show };
}

const palette = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));

/**
 * @param {unknown} value A scene's colour.
 * @returns {string} As #rrggbbaa; white if the browser does not know it.
 */
function hexOf(value) {
  palette.fillStyle = "white";
  const parts = Array.isArray(value) && value.map((part, index) => amountOf(part) * (index < 3 ? 255 : 1));
  palette.fillStyle = parts ? `rgba(${parts})` : asText(value);
  const css = String(palette.fillStyle);
  if (css.startsWith("#")) return `${css}ff`;
  const bytes = (css.match(/[\d.]+/g) ?? []).map((part, index) =>
    Math.round(Number(part) * (index < 3 ? 1 : 255)),
  );
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * A picker beside the colour's text. It keeps the alpha, unless that would hide what is picked.
 * @type {Kind}
 */
export function colour(schema, set, label) {
  const text = words(schema, set);
  const picker = element("input", { type: "color", className: "checker", ariaLabel: `${label} picker` });
  Object.assign(text.input, { placeholder: schema.default });
  let alpha = "";
  picker.oninput = () => set(picker.value + alpha);
  const show = (/** @type {unknown} */ value) => {
    const hex = hexOf(value ?? schema.default);
    picker.value = hex.slice(0, 7);
    picker.style.setProperty("--alpha", String(parseInt(hex.slice(7), 16) / 255));
    alpha = hex.slice(7).replace(/00|ff/, "");
    text.show(value);
  };
  return { input: text.input, show, whole: element("div", { className: "pair" }, picker, text.input) };
}
