/** Whether the daemon answers and what it offers, with a notice for as long as it cannot be used. */
import { callForJson, requestEvents } from "./daemon.js";
import { byId, element } from "./dom.js";
import { askForKey, declined, keyEvents } from "./key.js";

/** Each check is a line in the daemon's log, so they are rare while nothing is in doubt. */
const HEALTHY_PAUSE_MILLISECONDS = 10_000;
const AILING_PAUSE_MILLISECONDS = 500;
const PATIENCE_MILLISECONDS = 2000;

/** @type {{version?: string, isa?: string, threads?: number, fonts: string[], sources: {assets?: boolean}}} */
export let capabilities = { fonts: [], sources: {} };

const events = new EventTarget();
let answers = true;
let isChecking = false;
let nextCheck = 0;

/** @param {() => void} listener Called when the daemon or its files may have changed: on its return, or the user's. */
export const onReturn = (listener) => events.addEventListener("return", listener);

/** @param {() => void} listener */
export const onCapabilities = (listener) => events.addEventListener("capabilities", listener);

function showNotice() {
  const enter = element("button", { onclick: () => askForKey() }, "Enter the key");
  const lacksKey = declined ? ["Nothing can be drawn without this server's key.", enter] : [];
  byId("notice").replaceChildren(
    ...(answers ? lacksKey : ["blendd is not answering. The page goes on when it is back."]),
  );
}

async function learnCapabilities() {
  capabilities = await callForJson("v1/capabilities").catch(() => capabilities);
  events.dispatchEvent(new Event("capabilities"));
}

function resume() {
  showNotice();
  if (!answers || declined) return;
  learnCapabilities();
  events.dispatchEvent(new Event("return"));
}

async function checkHealth() {
  if (isChecking) return;
  isChecking = true;
  clearTimeout(nextCheck);
  const answered = answers;
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  if (!document.hidden)
    answers = Boolean((await fetch("healthz", { cache: "no-store", signal }).catch(() => null))?.ok);
  isChecking = false;
  nextCheck = setTimeout(checkHealth, answers ? HEALTHY_PAUSE_MILLISECONDS : AILING_PAUSE_MILLISECONDS);
  if (answers !== answered) resume();
}

export function startConnection() {
  addEventListener("focus", resume);
  keyEvents.addEventListener("change", resume);
  requestEvents.addEventListener("doubt", checkHealth);
  nextCheck = setTimeout(checkHealth, HEALTHY_PAUSE_MILLISECONDS);
  learnCapabilities();
}
