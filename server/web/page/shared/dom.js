/** Making and finding elements. Strings only ever become text nodes. */
import { icon } from "./icons.js";

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return Object.assign(made, properties);
}

/**
 * Leaves in place the children that stay, as moving one would take the focus from it.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** @type {(name: string, label: string, onclick: () => void) => HTMLButtonElement} */
export const iconButton = (name, label, onclick) =>
  element(
    "button",
    { type: "button", className: "quiet", ariaLabel: label, title: label, onclick },
    icon(name),
  );

/**
 * A button or link with room for a picture above its caption.
 * @param {string} caption
 * @param {Record<string, unknown>} properties
 */
export function tile(caption, properties) {
  const art = element("span", { className: "art" });
  const button = element(
    properties.href ? "a" : "button",
    { className: "tile", title: caption, ...properties },
    art,
    element("span", { className: "caption" }, caption),
  );
  return { button, art };
}

/**
 * Adds a closed dialog to the page.
 * @param {string} id
 * @param {string} title
 * @param {Node[]} children
 */
export function dialog(id, title, ...children) {
  const close = iconButton("close", "Close", () => made.close());
  const heading = element("div", { className: "heading" }, element("h2", {}, title), close);
  const made = element("dialog", { id, ariaLabel: title }, heading, ...children);
  return document.body.appendChild(made);
}

/** @param {Blob} blob */
export async function decodeImage(blob) {
  const image = element("img", { src: URL.createObjectURL(blob), alt: "", draggable: false });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Unlike scrollIntoView, never moves the page, which may be in the middle of a drag.
 * @param {HTMLElement} scroller
 * @param {Element} item
 * @param {number} margin Pixels to keep in sight around it.
 */
export function scrollWithin(scroller, item, margin) {
  const [outer, inner] = [scroller, item].map((box) => box.getBoundingClientRect());
  const hiddenBelow = Math.max(inner.bottom + margin - outer.bottom, 0);
  scroller.scrollTop += Math.min(inner.top - margin - outer.top, hiddenBelow);
}

/** @param {EventTarget | null} target */
export const takesText = (target) =>
  target instanceof Element && target.matches("textarea, [type=text], [type=password], [type=search]");

/** @type {(event: KeyboardEvent | MouseEvent) => boolean} Whether a key is held that asks for something else. */
export const isModified = (event) => event.ctrlKey || event.metaKey || event.altKey;

/**
 * Follows a pressed pointer until it is let go. Escape, a second finger and the browser's own scrolling cancel.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {(completed: boolean) => void} end
 */
export function follow(press, move, end = () => {}) {
  const held = new AbortController();
  const options = { signal: held.signal, capture: true };
  const finish = (/** @type {boolean} */ completed) => {
    held.abort();
    end(completed);
  };
  const escape = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    finish(false);
  };
  addEventListener("pointermove", (event) => event.pointerId === press.pointerId && move(event), options);
  addEventListener("pointerup", () => finish(true), options);
  addEventListener("pointerdown", () => finish(false), options);
  addEventListener("pointercancel", () => finish(false), options);
  addEventListener("keydown", escape, options);
}

let toastTimer = 0;

/** @param {string} message Shown for as long as it takes to read, and read out. */
export function say(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2000 + 70 * message.length);
}
