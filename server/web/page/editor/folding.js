/** Long runs of base64 are shown as short marks, since a browser lays out all of a textarea at each keystroke. */
import { byteCount } from "../shared/values.js";

const LONG = 2000;
const SHOWN = 24;

/** @type {Map<string, string>} */
const marksByRun = new Map();

/** @type {Map<string, string>} */
const runsByMark = new Map();

/** @param {string} run */
function markFor(run) {
  const mark = marksByRun.get(run) ?? `‹${byteCount(run.length)} more #${marksByRun.size + 1}›`;
  marksByRun.set(run, mark);
  runsByMark.set(mark, run);
  return mark;
}

/** @param {string} text */
export const folded = (text) =>
  text.replace(/[\w+/=\\-]+/g, (run) =>
    run.length < LONG ? run : run.slice(0, SHOWN) + markFor(run.slice(SHOWN)),
  );

/** @param {string} text */
export const unfolded = (text) => text.replace(/‹[^‹›]{1,40}›/g, (mark) => runsByMark.get(mark) ?? mark);
