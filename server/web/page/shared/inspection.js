/** What /v1/inspect says of a picture, and that in words. */
import { callForJson, escapePath } from "./daemon.js";

/**
 * @typedef {object} Inspection
 * @property {string} format
 * @property {number} width
 * @property {number} height
 * @property {number} depth
 * @property {string} alpha
 * @property {number} [frames]
 * @property {number} [duration]
 */

/** @type {Record<string, string>} */
const ALPHAS = {
  straight: "straight alpha",
  premultiplied: "premultiplied alpha",
  ambiguous: "straight or premultiplied alpha",
};

/** @type {(source: string | Blob, signal?: AbortSignal) => Promise<Inspection>} Of an asset's path, or a file. */
export const inspect = (source, signal) =>
  typeof source === "string"
    ? callForJson(`v1/inspect/${escapePath(source)}`, { signal })
    : callForJson("v1/inspect", { method: "POST", body: source, signal });

/** @param {Inspection} inspection */
export const describe = ({ format, width, height, depth, alpha, frames = 1 }) =>
  [
    `${width} × ${height}`,
    format.toUpperCase(),
    depth > 8 && `${depth} bits`,
    ALPHAS[alpha] ?? alpha,
    frames > 1 && `${frames} frames`,
  ]
    .filter(Boolean)
    .join(" · ");
