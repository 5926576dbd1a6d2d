/** A scene in time: whether it moves, and its layers' keyframes at the moment that is shown. */
import { amountOf, asText, isObject, rounded } from "../shared/values.js";
import { assign } from "./scene.js";
import { state } from "./store.js";

/**
 * @typedef {import("./scene.js").Entry} Entry
 * @typedef {import("./scene.js").Layer} Layer
 * @typedef {Record<string, any>} Keyframe
 */

/** A keyframe this near in seconds is at the moment shown. */
const NEAR = 0.005;

/** @type {(layer: Layer) => Keyframe[]} */
export const keyframesOf = ({ keyframes }) => (Array.isArray(keyframes) ? keyframes.filter(isObject) : []);

/** @param {Keyframe} keyframe */
const timeOf = ({ at }) => amountOf(at) || 0;

/** @type {(entry: Entry) => number} When its own clock starts. */
const delayOf = ({ layer, groups }) =>
  [layer, ...groups].reduce((sum, { delay }) => sum + (amountOf(delay) || 0), 0);

/** In seconds: what a scene is given to move in when its first keyframe is added. */
export const FIRST_DURATION = 2;

export const moves = () => state.editable && state.duration > 0;

/** @param {number} measured By the daemon, for which a scene with a single keyframe is still. */
export function durationToShow(measured) {
  if (measured || !state.entries.some(({ layer }) => layer.keyframes)) return measured;
  return amountOf(state.scene.animation?.duration) || FIRST_DURATION;
}

/** @type {(entry: Entry) => number[]} Of its keyframes, on the scene's clock. */
export const momentsOf = (entry) =>
  keyframesOf(entry.layer).map((keyframe) => delayOf(entry) + timeOf(keyframe));

/** @param {Entry} entry */
const ownTime = (entry) => rounded(Math.max(state.time - delayOf(entry), 0));

/** @param {Entry} entry */
export const presentKeyframe = (entry) =>
  keyframesOf(entry.layer).find((keyframe) => Math.abs(timeOf(keyframe) - ownTime(entry)) < NEAR);

/** @type {(layer: Layer, key: string) => boolean} */
export const isAnimated = (layer, key) => keyframesOf(layer).some((keyframe) => key in keyframe);

/**
 * The browser knows CSS's easings, so it is asked.
 * @param {unknown} easing
 * @param {number} fraction
 */
function eased(easing, fraction) {
  const name = asText(easing ?? "linear").replace(/^step$/, "step-end");
  if (!CSS.supports("animation-timing-function", name) || fraction <= 0) return fraction;
  const effect = new KeyframeEffect(null, null, { duration: 1, easing: name, fill: "both" });
  new Animation(effect).currentTime = fraction;
  return effect.getComputedTiming().progress ?? fraction;
}

/**
 * @param {Entry} entry
 * @param {string} key
 * @returns {any} Its value at the moment shown. Between two that are not amounts of one unit, the earlier.
 */
export function presentValue(entry, key) {
  const keyframes = keyframesOf(entry.layer).filter((keyframe) => key in keyframe);
  const time = ownTime(entry);
  const from = keyframes.findLast((keyframe) => timeOf(keyframe) <= time) ?? keyframes[0];
  const to = keyframes.find((keyframe) => timeOf(keyframe) > time) ?? from;
  if (from === to) return (from ?? entry.layer)[key];
  const fraction = eased(from.easing, (time - timeOf(from)) / (timeOf(to) - timeOf(from)));
  const amount = rounded(parseFloat(from[key]) + fraction * (parseFloat(to[key]) - parseFloat(from[key])));
  const [unit, otherUnit] = [from, to].map((keyframe) => asText(keyframe[key]).replace(/^[\d.+-]*(px)?/, ""));
  if (!fraction || Number.isNaN(amount) || unit !== otherUnit) return from[key];
  return unit ? amount + unit : amount;
}

/**
 * Within an edit: the keyframe at the moment shown, which is added if there is none.
 * @param {Entry} entry
 */
export function takeKeyframe(entry) {
  const keyframe = presentKeyframe(entry) ?? { at: ownTime(entry) };
  entry.layer.keyframes = [...new Set([...keyframesOf(entry.layer), keyframe])].sort(
    (a, b) => timeOf(a) - timeOf(b),
  );
  return keyframe;
}

/**
 * Within an edit: a key that is animated is set at the moment shown, and any other on the layer itself.
 * @param {Entry} entry
 * @param {Layer} keys
 */
export function setKeys(entry, keys) {
  for (const [key, value] of Object.entries(keys))
    assign(isAnimated(entry.layer, key) ? takeKeyframe(entry) : entry.layer, { [key]: value });
}
