/** A column of labelled inputs that is kept in step with a description of them. */
import { action, heading, remark } from "./controls.js";
import { element, iconButton, setChildren } from "./dom.js";

/**
 * @typedef {object} Field
 * @property {string} id Unique in the page.
 * @property {string} label
 * @property {import("./controls.js").Kind} kind
 * @property {import("./controls.js").Schema} [schema]
 * @property {unknown} [value]
 * @property {(value: any) => void} [set]
 * @property {() => void} [remove] Gives it a button that does this.
 * @property {string} [complaint]
 * @property {string} [className]
 */

/** @type {(id: string, label: string) => Field} */
export const headingField = (id, label) => ({ id: `${id}:${label}`, label, kind: heading });

/** @type {(id: string, label: string, set: () => void) => Field} */
export const actionField = (id, label, set) => ({ id, label, kind: action, set });

/** @type {(id: string, value: string) => Field} */
export const remarkField = (id, value) => ({ id, label: "", kind: remark, value });

/** @type {(left: Field, right: Field) => Field[]} */
export const sideBySide = (left, right) => [
  { ...left, className: `${left.className ?? ""} half` },
  { ...right, className: "half second" },
];

/** @param {Field} field */
function build(field) {
  const { id, label, kind, schema = {}, className = "" } = field;
  const { input, whole = input, show } = kind(schema, (value) => field.set?.(value), label);
  const complaint = element("p", { className: "complaint", id: `${id}:complaint` });
  const name = element("label", { htmlFor: id, title: schema.description ?? "" }, label);
  const remover = field.remove
    ? [iconButton("close", `Remove ${label.toLowerCase()}`, () => field.remove?.())]
    : [];
  const isLabelled = ![action, heading, remark].includes(kind);
  input.id = id;
  if (isLabelled) input.setAttribute("aria-describedby", complaint.id);
  const update = (/** @type {Field} */ latest) => {
    field = latest;
    show(field.value);
    if (isLabelled) input.ariaInvalid = String(Boolean(field.complaint));
    complaint.textContent = field.complaint ?? "";
  };
  const row = isLabelled
    ? element("div", { className: `field ${className}` }, name, whole, ...remover, complaint)
    : whole;
  return { row, update };
}

/** @type {(field: Field) => string} Fields that agree in this can share an input. */
const outlineOf = ({ id, label, kind, schema, remove, className }) =>
  JSON.stringify([id, label, kind.name, schema?.enum, schema?.default, Boolean(remove), className]);

/**
 * @param {HTMLElement} container
 * @returns {(fields: Field[]) => void} Shows these. An input that stays keeps the focus.
 */
export function formIn(container) {
  /** @type {Map<string, ReturnType<typeof build>>} */
  let parts = new Map();
  return (fields) => {
    const earlier = parts;
    parts = new Map();
    for (const field of fields) {
      const outline = outlineOf(field);
      const part = earlier.get(outline) ?? build(field);
      part.update(field);
      parts.set(outline, part);
    }
    setChildren(
      container,
      [...parts.values()].map(({ row }) => row),
    );
  };
}
