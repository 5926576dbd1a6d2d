/** The kinds of input that a key can have. Each is built from the key's schema. */
import { alphaOf, hexOf } from "./colours.js";
import { element } from "./dom.js";
import { usualNames } from "./schema.js";
import { amountOf, asText, clamp, fold, isOn, rounded } from "./values.js";

/**
 * @typedef {object} Hints What a page knows of a key beyond its schema.
 * @property {number} [step]
 * @property {(text: string) => number | undefined} [actual] What an empty field, or a name in it, stands for.
 * @property {string} [placeholder]
 *
 * @typedef {import("./schema.js").Schema & Hints} Schema
 *
 * @typedef {object} Control
 * @property {HTMLElement} input What the label names.
 * @property {HTMLElement} [whole] That, with whatever stands beside it.
 * @property {(value: any) => void} show Undefined is an absent key, here and for `set`.
 *
 * @typedef {(schema: Schema, set: (value: any) => void, label: string) => Control} Kind
 */

/**
 * Leaves alone what is being typed, as "1." would turn back into "1", unless something else changes the value.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {(value: any) => void} set
 * @param {(text: string) => unknown} read
 * @returns {Control}
 */
function typed(input, set, read) {
  /** @type {string | undefined} */
  let known;
  let isSetting = false;
  input.oninput = () => {
    isSetting = true;
    set(read(input.value));
    isSetting = false;
  };
  input.onblur = () => (input.value = known ?? input.value);
  const show = (/** @type {unknown} */ value) => {
    if (!isSetting && asText(value) !== known) input.value = asText(value);
    known = asText(value);
  };
  return { input, show };
}

/** @param {Schema} schema */
const textInput = ({ placeholder, default: preset }) =>
  element("input", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    placeholder: placeholder ?? asText(preset),
  });

/**
 * @param {string} text
 * @returns {unknown} The number, list or object that it spells; else itself, or undefined if it is empty.
 */
function valueOf(text) {
  if (text.trim() === "") return undefined;
  if (Number.isFinite(Number(text))) return Number(text);
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return text;
  }
}

/** @type {Kind} */
export const words = (schema, set) => typed(textInput(schema), set, (text) => text || undefined);

/** @type {Kind} For a value of any shape. */
export const anything = (schema, set) => typed(textInput(schema), set, valueOf);

/** @type {Kind} */
export const paragraph = (_, set) => typed(element("textarea", { rows: 2, dir: "auto" }), set, String);

/** @type {Kind} For a list or an object. */
export const structure = (_, set) =>
  typed(element("textarea", { rows: 3, spellcheck: false, className: "json" }), set, valueOf);

/**
 * @param {string} text
 * @param {Schema} schema
 * @param {number} steps
 * @returns {string} As it was, if it is not one amount.
 */
function stepped(
  text,
  { minimum = -Infinity, maximum = Infinity, default: preset, step = 1, actual },
  steps,
) {
  const [, number, unit = ""] = text.match(/^([-+]?\d*\.?\d+)\s*([a-z%]*)$/i) ?? [];
  const start = number ? Number(number) : (actual?.(text) ?? (text ? NaN : amountOf(preset ?? 0)));
  return Number.isNaN(start) ? text : rounded(clamp(start + steps * step, minimum, maximum)) + unit;
}

/**
 * Text, as it may have a unit. The up and down keys step it within its range.
 * @type {Kind}
 */
export function amount(schema, set) {
  const input = textInput({ default: "auto", ...schema });
  input.onkeydown = (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    input.value = stepped(input.value.trim(), schema, direction * (event.shiftKey ? 10 : 1));
    input.dispatchEvent(new Event("input"));
  };
  return typed(input, set, valueOf);
}

/** @type {Kind} */
export function fraction({ minimum, maximum, default: preset }, set) {
  const input = element("input", { type: "range", min: minimum, max: maximum, step: 0.01 });
  const reading = element("span", { className: "reading", ariaHidden: "true" });
  input.oninput = () => set(input.valueAsNumber === preset ? undefined : input.valueAsNumber);
  const show = (/** @type {unknown} */ value) => {
    input.value = String(amountOf(value ?? preset ?? 0));
    reading.textContent = input.ariaValueText = `${Math.round(100 * input.valueAsNumber)}%`;
  };
  return { input, show, whole: element("div", { className: "pair" }, input, reading) };
}

/** @type {Kind} */
export function tick({ default: preset }, set) {
  const input = element("input", { type: "checkbox" });
  input.onchange = () => set(input.checked === preset ? undefined : input.checked);
  return { input, show: (value) => (input.checked = isOn(value ?? preset)) };
}

/**
 * A value that is not in the menu, such as another spelling or a blend equation, is added while it is there.
 * @type {Kind}
 */
export function menu(schema, set) {
  const names = [...(schema.default === undefined ? [""] : []), ...usualNames(schema).map(String)];
  const options = names.map((name) => new Option(name || (schema.placeholder ?? "default"), name));
  const input = element("select", {}, ...options);
  const other = new Option();
  input.onchange = () => set(input.value || undefined);
  const show = (/** @type {unknown} */ value) => {
    const text = asText(value ?? schema.default);
    const index = names.findIndex((name) => fold(name) === fold(text));
    other.text = text.slice(0, 100);
    if (index < 0) input.append(other);
    else other.remove();
    input.selectedIndex = index < 0 ? names.length : index;
  };
  return { input, show };
}

let strips = 0;

/** @type {Kind} */
export function strip(schema, set, label) {
  const name = `strip-${strips++}`;
  const radios = usualNames(schema).map((value) =>
    element("input", { type: "radio", name, value, onchange: () => set(value) }),
  );
  const caption = (/** @type {string} */ value) =>
    value.replace(/rgba?|hdr|^.$/, (letters) => letters.toUpperCase());
  const labels = radios.map((radio) => element("label", {}, radio, caption(radio.value)));
  const show = (/** @type {unknown} */ value) => {
    for (const radio of radios) radio.checked = fold(radio.value) === fold(asText(value ?? schema.default));
  };
  return { input: element("fieldset", { className: "segments", ariaLabel: label }, ...labels), show };
}

/**
 * A picker beside the colour's text. It keeps the alpha, unless that would hide what is picked.
 * @type {Kind}
 */
export function colour(schema, set, label) {
  const text = typed(textInput(schema), set, (typing) =>
    typing.startsWith("[") ? valueOf(typing) : typing || undefined,
  );
  const picker = element("input", { type: "color", className: "checker", ariaLabel: `${label} picker` });
  let alpha = "";
  picker.oninput = () => set(picker.value + alpha);
  const show = (/** @type {unknown} */ value) => {
    const hex = hexOf(value ?? schema.default);
    picker.value = hex.slice(0, 7);
    picker.style.setProperty("--alpha", String(alphaOf(hex)));
    alpha = hex.slice(7).replace(/00|ff/, "");
    text.show(value);
  };
  return { input: text.input, show, whole: element("div", { className: "pair" }, picker, text.input) };
}

/** @type {Kind} A button, whose click sets true. */
export const action = (_, set, label) => ({
  input: element("button", { type: "button", onclick: () => set(true) }, label),
  show() {},
});

/** @type {Kind} */
export const heading = (_, __, label) => ({ input: element("h3", {}, label), show() {} });

/** @type {Kind} */
export function remark() {
  const input = element("p", { className: "note" });
  return { input, show: (value) => (input.textContent = asText(value)) };
}
