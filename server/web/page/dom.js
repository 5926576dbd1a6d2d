/** Making and finding elements. Strings only ever become text nodes. */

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

/** @param {string} name Of a symbol in the page. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/**
 * A button with room for a picture above its caption.
 * @param {string} caption
 * @param {() => void} onclick
 */
export function tile(caption, onclick) {
  const art = element("span", { className: "art" });
  const button = element(
    "button",
    { title: caption, onclick },
    art,
    element("span", { className: "caption" }, caption),
  );
  return { button, art };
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
  target instanceof Element && target.matches("textarea, [type=text], [type=password]");

let toastTimer = 0;

/** @param {string} message Shown for as long as it takes to read, and read out. */
export function say(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2000 + 70 * message.length);
}
