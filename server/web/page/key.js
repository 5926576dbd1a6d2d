/** The API key, which is asked for when the daemon wants one and is kept only in memory. */
import { byId } from "./dom.js";

export let key = "";

/** @type {Promise<void> | undefined} */
let asking;

/**
 * Requests that are refused together share one question.
 * @param {string} complaint About the last key given.
 */
export function askForKey(complaint) {
  const dialog = byId("key-dialog");
  return (asking ??= new Promise((resolve) => {
    byId("key-problem").textContent = complaint;
    /* Nothing works without the key, so there is nothing to go back to. */
    dialog.onclose = () => asking && !dialog.open && dialog.showModal();
    byId("key-form").onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      key = byId("key").value.trim();
      byId("key").value = "";
      asking = undefined;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  }));
}

/**
 * A header's characters are bytes, so the key is spelt out in UTF-8.
 * @returns {Record<string, string>}
 */
export function keyHeaders() {
  return key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
}
