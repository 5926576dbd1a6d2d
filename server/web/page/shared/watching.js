/** Noticing that files have changed, which takes asking again. */
import { onReturn } from "./connection.js";

const LEAST_PAUSE_MILLISECONDS = 1500;
const MOST_PAUSE_MILLISECONDS = 20_000;

/** A slow check, such as a search, is followed by a pause this many times as long. */
const REST = 20;

/**
 * Repeats a check for as long as an element is on the screen, and at once when the user comes back to the page.
 * @param {HTMLElement} subject
 * @param {() => Promise<unknown>} check Its failures are ignored.
 */
export async function keepChecking(subject, check) {
  let wake = () => {};
  onReturn(() => wake());
  for (let taken = 0; ;) {
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, Math.min(Math.max(LEAST_PAUSE_MILLISECONDS, REST * taken), MOST_PAUSE_MILLISECONDS));
    });
    const start = performance.now();
    if (!document.hidden && subject.clientWidth) await check().catch(() => {});
    taken = performance.now() - start;
  }
}
