/** Copying. Browsers give the clipboard only to pages on HTTPS or on this machine, so the user may have to. */
import { dialog, element, say } from "./dom.js";

export const COPY_BY_HAND = "Press Ctrl+C or ⌘C to copy it.";

/** @param {string} text */
export async function tryToCopy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} link
 * @param {string} remark What whoever sends it should know.
 */
export async function copyLink(link, remark = "") {
  if (await tryToCopy(link)) return say(`The link is copied. ${remark}`);
  const input = element("input", { type: "text", value: link, readOnly: true, ariaLabel: "Link" });
  const shown = dialog("link-dialog", "A link to this", input, element("p", {}, `${COPY_BY_HAND} ${remark}`));
  shown.onclose = () => shown.remove();
  shown.showModal();
  input.focus();
  input.select();
}
