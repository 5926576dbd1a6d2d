/** The API key, which is asked for when the daemon wants one and is kept until the tab is closed. */
import { dialog, element } from "./dom.js";
import { recall, remember } from "./session.js";

/** @type {string} */
export let key = recall("key") ?? "";

/** True once the question has been left unanswered. It is then not put again until the user asks for it. */
export let declined = false;

/** Has a "change" each time that the question is closed. */
export const keyEvents = new EventTarget();

/** @type {Promise<void> | undefined} */
let asking;

const input = element("input", {
  type: "password",
  ariaLabel: "API key",
  autocomplete: "off",
  required: true,
});
const complaint = element("p", { id: "key-problem", className: "complaint", role: "alert" });
const form = element(
  "form",
  {},
  element("p", { className: "note" }, "Enter its api-key. It is forgotten when you close this tab."),
  input,
  complaint,
  element("button", { className: "primary" }, "Continue"),
);
const question = dialog("key-dialog", "This server needs a key", form);

form.onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  key = input.value.trim();
  remember("key", key);
  question.close("given");
};

/**
 * Requests that are refused together share one question.
 * @param {string} reason What was wrong with the last key given.
 */
export function askForKey(reason = "") {
  return (asking ??= new Promise((resolve) => {
    complaint.textContent = reason;
    question.returnValue = input.value = "";
    question.onclose = () => {
      declined = question.returnValue !== "given";
      asking = undefined;
      resolve();
      keyEvents.dispatchEvent(new Event("change"));
    };
    question.showModal();
    input.focus();
  }));
}

/**
 * A header's characters are bytes, so the key is spelt out in UTF-8.
 * @returns {Record<string, string>}
 */
export function keyHeaders() {
  return key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
}
