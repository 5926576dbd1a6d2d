/** The view of one asset. */
import { strip } from "../shared/controls.js";
import { messageOf } from "../shared/daemon.js";
import { byId, follow } from "../shared/dom.js";
import { formIn } from "../shared/form.js";
import { formatJson } from "../shared/format.js";
import { describe } from "../shared/inspection.js";
import { linkTo } from "../shared/link.js";
import { pickAsset } from "../shared/picker.js";
import { clamp, folderOf, lastName, rounded } from "../shared/values.js";
import { Viewport } from "../shared/viewport.js";
import { keepChecking } from "../shared/watching.js";
import { optionFields } from "./options.js";
import { COMPARISONS, drawView, filesHaveChanged, forgetFiles, inspectAll } from "./pictures.js";
import { showPlayback } from "./playback.js";
import { frameCount, sceneOf } from "./scenes.js";
import { adjust, onView, view } from "./view.js";

/** @typedef {import("../shared/inspection.js").Inspection} Inspection */

const LARGEST_FIT = 32;

/** A value that is being typed is given this long to be finished before it is complained of. */
const TYPING_MILLISECONDS = 1200;

const viewport = new Viewport(byId("stage"), byId("canvas"), byId("zoom"), LARGEST_FIT);
const showOptions = formIn(byId("options"));
const modes = strip({ enum: ["asset", "blends", ...COMPARISONS] }, chooseMode, "Show");

/** What is shown or is being drawn. */
let subject = "";
let drawing = new AbortController();
let complaining = 0;

/** @param {string} show */
function chooseMode(show) {
  if (view.against || !COMPARISONS.includes(show)) return adjust({ show, zoom: "" });
  modes.show(view.show);
  pickAsset((against) => adjust({ show, against, zoom: "" }));
}

/**
 * @param {import("./view.js").View} shown
 * @param {Map<string, Inspection>} inspections
 * @param {AbortSignal} signal
 */
async function showFacts(shown, inspections, signal) {
  const found = /** @type {Inspection} */ (inspections.get(shown.asset));
  byId("facts").textContent = describe(found);
  showPlayback(shown.show === "difference" ? 1 : frameCount(shown, found));
  const link = await linkTo({ text: formatJson(sceneOf(shown, shown.asset, inspections)) });
  if (!signal.aborted) byId("open-in-playground").href = link;
}

/** @param {import("./pictures.js").Drawn} drawn */
function showPictures({ picture, other, remark = "" }) {
  byId("picture").replaceWith(Object.assign(picture, { id: "picture", alt: view.asset }));
  byId("other").replaceChildren(...(other ? [Object.assign(other, { alt: view.against })] : []));
  byId("canvas").classList.toggle("swiping", Boolean(other));
  byId("canvas").hidden = false;
  byId("remark").textContent = other ? `${lastName(view.asset)} ◂ ▸ ${lastName(view.against)}` : remark;
  viewport.show({ width: picture.naturalWidth, height: picture.naturalHeight }, Number(view.zoom) || 0);
}

/** @param {string} message */
function complain(message) {
  byId("problem").hidden = !message;
  byId("problem-detail").textContent = message;
}

async function redraw() {
  drawing.abort();
  clearTimeout(complaining);
  const { signal } = (drawing = new AbortController());
  const shown = view;
  byId("view").ariaBusy = "true";
  try {
    const inspections = await inspectAll(shown, signal);
    await showFacts(shown, inspections, signal);
    const drawn = await drawView(shown, inspections, signal);
    if (signal.aborted) return;
    showPictures(drawn);
    complain("");
  } catch (problem) {
    if (signal.aborted) return;
    const isTyping = document.activeElement?.matches("[type=text]");
    complaining = setTimeout(complain, isTyping ? TYPING_MILLISECONDS : 0, messageOf(problem));
  }
  byId("view").ariaBusy = "false";
}

/** A file that was missing or half written may be whole by now. */
async function redrawIfChanged() {
  if (byId("view").ariaBusy === "true" || (byId("problem").hidden && !(await filesHaveChanged()))) return;
  forgetFiles();
  /* The asset may have been left during the check. */
  if (view.asset) await redraw();
}

function showName() {
  if (byId("name").title === view.asset) return;
  Object.assign(byId("name"), { textContent: lastName(view.asset), title: view.asset });
  byId("place").textContent = folderOf(view.asset);
  byId("facts").textContent = "";
  byId("canvas").hidden = true;
  forgetFiles();
}

function showAsset() {
  const { zoom, split, folder, search, ...drawn } = view;
  showName();
  modes.show(view.show);
  showOptions(optionFields());
  byId("canvas").style.setProperty("--split", String(clamp(Number(split) || 0, 0, 1)));
  if (JSON.stringify(drawn) === subject) return;
  subject = JSON.stringify(drawn);
  if (view.asset) redraw();
  else drawing.abort();
}

/** @param {PointerEvent} press */
function swipe(press) {
  press.stopPropagation();
  follow(press, ({ clientX }) => {
    const { left, width } = byId("canvas").getBoundingClientRect();
    adjust({ split: String(rounded(clamp((clientX - left) / width, 0, 1))) });
  });
}

export function startViewer() {
  byId("modes").append(modes.input);
  byId("divider").onpointerdown = swipe;
  byId("stage").onpointerdown = (/** @type {PointerEvent} */ press) => {
    if (press.pointerType === "mouse" && press.button === 0) viewport.pan(press);
  };
  viewport.onzoom = () => adjust({ zoom: viewport.zoom ? String(rounded(viewport.zoom)) : "" });
  onView(showAsset);
  keepChecking(byId("view"), redrawIfChanged);
}
