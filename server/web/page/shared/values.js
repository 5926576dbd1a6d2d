/** Reading a scene's values, which are whatever the user typed, as forgivingly as the daemon does. */

/** @typedef {{width: number, height: number}} Size */

/**
 * Names that the daemon takes for the same fold to the same.
 * @param {unknown} name
 */
export const fold = (name) => String(name).toLowerCase().replace(/[-_ ]/g, "").replace("colour", "color");

/** @type {(value: unknown) => boolean} */
export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

/** @type {(value: unknown) => string} */
export const asText = (value) =>
  value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");

/** @param {unknown} value */
export const isOff = (value) => ["false", "0"].includes(fold(asText(value)));

/** @param {unknown} value */
export const isOn = (value) => value !== undefined && !isOff(value);

/**
 * @param {unknown} value A number, or text such as "12px" or "25%".
 * @param {number} whole What 100% is.
 * @returns {number} NaN for anything else.
 */
export function amountOf(value, whole = 1) {
  const text = asText(value).trim();
  return text.endsWith("%") ? (parseFloat(text) * whole) / 100 : parseFloat(text);
}

/** @type {(number: number, least: number, most: number) => number} */
export const clamp = (number, least, most) => Math.min(Math.max(number, least), most);

/** @type {(number: number, decimals?: number) => number} */
export const rounded = (number, decimals = 3) => Number(number.toFixed(decimals));

/** @param {number} nbytes */
export const byteCount = (nbytes) =>
  nbytes < 1e6 ? `${(nbytes / 1e3).toFixed(nbytes < 1e4 ? 1 : 0)} kB` : `${(nbytes / 1e6).toFixed(1)} MB`;

/** @param {string} name Such as "line_height". */
export const labelOf = (name) =>
  name
    .replace(/[-_]/g, " ")
    .replace("color", "colour")
    .replace(/^./, (letter) => letter.toUpperCase());

/** @param {string} path */
export const lastName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} path */
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** @param {number} side The `output` keys that shrink a picture to fit a square. */
export const within = (side) => ({ width: side, height: side, fit: "inside" });
