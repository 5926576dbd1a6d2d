/** Asks the daemon for what a view of an asset shows. */
import { call, escapePath, postScene, queryOf } from "../shared/daemon.js";
import { decodeImage } from "../shared/dom.js";
import { inspect } from "../shared/inspection.js";
import { sceneOf } from "./scenes.js";

/**
 * @typedef {import("../shared/inspection.js").Inspection} Inspection
 * @typedef {import("./view.js").View} View
 * @typedef {{picture: HTMLImageElement, other?: HTMLImageElement, remark?: string}} Drawn
 */

/** @type {Map<string, {tag: string | null, inspection: Inspection}>} Of the assets in the last view. */
let known = new Map();

export const COMPARISONS = ["swipe", "difference"];

/** @type {(view: View) => boolean} */
export const compares = ({ show, against }) => Boolean(against) && COMPARISONS.includes(show);

/**
 * An ETag follows the file's content, and asking whether it still holds costs the daemon no drawing.
 * @type {(path: string, signal?: AbortSignal) => Promise<string | null>}
 */
async function tagOf(path, signal) {
  const response = await call(`v1/assets/${escapePath(path)}?width=1&height=1&format=png&animate=false`, {
    signal,
  });
  await response.blob();
  return response.headers.get("ETag");
}

export async function filesHaveChanged() {
  const changed = [...known].map(async ([path, { tag }]) => tag !== (await tagOf(path).catch(() => null)));
  return (await Promise.all(changed)).includes(true);
}

export function forgetFiles() {
  known = new Map();
}

/** @type {(view: View, signal: AbortSignal) => Promise<Map<string, Inspection>>} */
export async function inspectAll(view, signal) {
  const paths = [view.asset, compares(view) && view.against, view.over].flatMap((path) => path || []);
  const learn = async (/** @type {string} */ path) =>
    /** @type {const} */ ([
      path,
      known.get(path) ?? { tag: await tagOf(path, signal), inspection: await inspect(path, signal) },
    ]);
  known = new Map(await Promise.all(paths.map(learn)));
  return new Map([...known].map(([path, { inspection }]) => [path, inspection]));
}

/** @param {Response} response */
const pictureIn = async (response) => decodeImage(await response.blob());

/** @type {(view: View, signal: AbortSignal) => Promise<Drawn>} */
async function drawDifference({ asset, against }, signal) {
  const response = await call(`v1/diff?${queryOf({ a: asset, b: against })}`, { signal });
  const count = Number(response.headers.get("X-Changed-Pixels"));
  const remark =
    count === 1 ? "1 pixel differs" : `${count ? count.toLocaleString("en") : "No"} pixels differ`;
  return { picture: await pictureIn(response), remark };
}

/** @type {(view: View, scene: any, signal: AbortSignal) => Promise<Drawn>} */
async function drawBlends({ asset, blending, over, backdrop, alpha }, scene, signal) {
  const { columns, rows, fps } = scene.layers.at(-1).frames ?? {};
  const flipbook = { "frames.columns": columns, "frames.rows": rows, "frames.fps": fps };
  const query = queryOf({
    blending,
    over: over || backdrop,
    source_alpha: alpha,
    ...flipbook,
    ...scene.output,
  });
  return { picture: await pictureIn(await call(`v1/preview/${escapePath(asset)}?${query}`, { signal })) };
}

/** @type {(view: View, inspections: Map<string, Inspection>, signal: AbortSignal) => Promise<Drawn>} */
export async function drawView(view, inspections, signal) {
  if (view.show === "blends") return drawBlends(view, sceneOf(view, view.asset, inspections), signal);
  if (view.show === "difference" && view.against) return drawDifference(view, signal);
  const draw = async (/** @type {string} */ path) =>
    pictureIn(
      await postScene("v1/composite", JSON.stringify(sceneOf(view, path, inspections)), new Map(), signal),
    );
  const [picture, other] = await Promise.all([
    draw(view.asset),
    compares(view) ? draw(view.against) : undefined,
  ]);
  return { picture, other };
}
