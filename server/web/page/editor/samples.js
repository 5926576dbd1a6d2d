/** The values with which a template is tried. They never change its own defaults. */
import { isObject, labelOf } from "../shared/values.js";
import { leavesOf } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @type {[RegExp, unknown][]} What suits a variable that is the whole value of such a key. */
const GUESSES = [
  [/^(color|fill|background|tint|stops)$/, "#5a45e8"],
  [/^(x|y|width|height|size|radius|padding|gap)$/, 48],
  [/^opacity$/, 1],
  [/^(asset|url|ref|image)$/, ""],
];

/**
 * Something to show for a variable that has no default, judged by its first use.
 * @param {Scene} scene
 * @param {string} name
 */
function guess(scene, name) {
  const leaves = leavesOf(scene.layers);
  if (leaves.some(([key, value]) => key === "each" && value === name)) return ["One", "Two", "Three"];
  const members = leaves
    .flatMap(([, value]) => String(value).split(`{{${name}.`).slice(1))
    .map((rest) => rest.split(/[.}]/)[0]);
  if (members.length) return Object.fromEntries(members.map((member) => [member, labelOf(member)]));
  const [key = ""] = leaves.find(([, value]) => value === `{{${name}}}`) ?? [];
  return GUESSES.find(([keys]) => keys.test(key))?.[1] ?? labelOf(name);
}

/**
 * @param {Scene} scene
 * @param {Record<string, unknown>} samples
 * @returns {Record<string, unknown> | undefined} A value for each variable, if it is a template.
 */
export function valuesFor(scene, samples) {
  if (!isObject(scene.variables)) return undefined;
  const valueOf = (/** @type {string} */ name) =>
    Object.hasOwn(samples, name) ? samples[name] : (scene.variables[name] ?? guess(scene, name));
  return Object.fromEntries(Object.keys(scene.variables).map((name) => [name, valueOf(name)]));
}
