/** Keeps the work, its uploads and its last steps across reloads. A new tab starts from the latest work. */
import { say } from "../shared/dom.js";
import { recall, remember } from "../shared/session.js";
import { newId, putVisit, takeVisits } from "./shelf.js";
import { load, NO_WORK, on, presentWork, state } from "./store.js";

const PAUSE_MILLISECONDS = 300;

/** The steps of Undo that are kept, and the characters that they may have together. */
const MAX_STEPS = 30;
const MAX_CHARACTERS = 4e6;

export const visitId = newId();

/** The record that this tab's work is in: an earlier visit's, until something changes. */
let homeId = "";
let kept = NO_WORK;
let hasFailed = false;
let pause = 0;

const isKept = () =>
  state.text === kept.text && state.uploads === kept.uploads && state.samples === kept.samples;

function keptSteps() {
  let characters = 0;
  const recent = state.past.slice(-MAX_STEPS).reverse();
  return [
    ...recent.filter(({ text }) => (characters += text.length) <= MAX_CHARACTERS).reverse(),
    presentWork(),
  ];
}

async function keep() {
  clearTimeout(pause);
  if (isKept()) return;
  const work = presentWork();
  try {
    await putVisit({ id: visitId, time: Date.now(), steps: keptSteps() });
    [homeId, kept, hasFailed] = [visitId, work, false];
  } catch {
    if (!hasFailed) say("This browser will not store the work. Save a scene file to keep it.");
    hasFailed = true;
  }
}

/** After the shelf has been emptied. */
export function keepAnew() {
  kept = NO_WORK;
  return keep();
}

/** The shelf may not finish writing once the page is left, but the tab's own storage does so at once. */
function leave() {
  const { uploads, ...rest } = presentWork();
  const ids = [visitId, homeId];
  /* A scene that holds a photograph may not fit there. The ids alone still lead to this tab's record. */
  if (!remember("visit", { ids, ...rest })) remember("visit", { ids });
  keep();
}

/** @returns {Promise<boolean>} False if there was no work to bring back. */
export async function restoreWork() {
  const { ids = [], ...left } = recall("visit") ?? {};
  const visits = await takeVisits().catch(() => []);
  const own = ids.map((/** @type {string} */ id) => visits.find((visit) => visit.id === id)).find(Boolean);
  /** @type {import("./shelf.js").Visit | undefined} */
  const visit = own ?? (ids.length ? undefined : visits[0]);
  if (!visit && left.text === undefined) return false;
  state.past = visit?.steps ?? [];
  kept = state.past.pop() ?? NO_WORK;
  homeId = visit?.id ?? "";
  const samples =
    JSON.stringify(left.samples ?? kept.samples) === JSON.stringify(kept.samples)
      ? kept.samples
      : left.samples;
  if (visit && (left.text ?? kept.text) !== kept.text) state.past.push(kept);
  load({ ...kept, ...left, samples });
  return true;
}

/** @param {import("./store.js").Work} work What a first visit shows, which is not worth keeping until it is changed. */
export function loadUnkept(work) {
  load((kept = work));
}

export function startKeeping() {
  on(["scene"], () => {
    clearTimeout(pause);
    pause = setTimeout(keep, state.uploads === kept.uploads ? PAUSE_MILLISECONDS : 0);
  });
  addEventListener("pagehide", leave);
  document.addEventListener("visibilitychange", () => document.hidden && leave());
  addEventListener("beforeunload", (event) => {
    const lacksFiles = [...state.uploads].some(([name, file]) => kept.uploads.get(name) !== file);
    if (lacksFiles) event.preventDefault();
  });
}
