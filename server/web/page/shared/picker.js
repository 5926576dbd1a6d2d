/** The dialog in which an asset is chosen. It opens where it was left. */
import { AssetBrowser } from "./browser.js";
import { messageOf } from "./daemon.js";
import { dialog, element } from "./dom.js";
import { lastName } from "./values.js";

/** @type {(path: string) => unknown} */
let take;
let isTaking = false;

const browser = new AssetBrowser({ choose, tileWidth: 132 });
const complaint = element("p", { className: "complaint", role: "alert" });
const picker = dialog("asset-dialog", "Assets", browser.element, complaint);

/** @param {string} path */
async function choose(path) {
  if (isTaking) return;
  isTaking = true;
  try {
    await take(path);
    picker.close();
  } catch (problem) {
    complaint.textContent = `${lastName(path)}: ${messageOf(problem)}`;
  }
  isTaking = false;
}

/** @param {typeof take} use May fail; the dialog then stays open and says why. */
export async function pickAsset(use) {
  take = use;
  complaint.textContent = "";
  picker.showModal();
  await browser.show(browser.listing.place);
  if (document.activeElement !== browser.search) browser.grid.focus(0);
}
