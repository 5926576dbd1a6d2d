/** The dialog that opens a scene file, earlier work or an example. */
import { inBackground, messageOf } from "../shared/daemon.js";
import { byId, say, tile } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { listExamples } from "./examples.js";
import { keepAnew, visitId } from "./keeping.js";
import { completed, draw, requestOf, shrunk } from "./requests.js";
import { parseScene } from "./scene.js";
import { forgetVisits, takeVisits } from "./shelf.js";
import { begin, state } from "./store.js";

/** @typedef {import("./store.js").Work} Work */

const SIDE = 320;

let showing = new AbortController();

/**
 * @param {string} title
 * @param {() => Promise<Work>} load
 */
function tileFor(title, load) {
  const { signal } = showing;
  const onclick = async () => {
    byId("open-dialog").close();
    await load().then(begin, (problem) => say(`${title} was not opened. ${messageOf(problem)}`));
  };
  const { button, art } = tile(title, { onclick });
  const drawWork = async () => {
    const { text, samples, uploads } = await load();
    return draw(requestOf(shrunk(completed(parseScene(text), samples), SIDE), uploads), signal);
  };
  art.append(icon("image"));
  inBackground(signal, drawWork).then(
    (image) => art.replaceChildren(Object.assign(image, { className: "checker" })),
    (problem) => (art.title = messageOf(problem)),
  );
  return button;
}

async function showRecent() {
  const visits = (await takeVisits().catch(() => [])).filter(({ id }) => id !== visitId);
  const texts = new Set([state.text]);
  const tiles = visits.flatMap(({ time, steps }) => {
    const work = steps[steps.length - 1];
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    if (texts.has(work.text)) return [];
    texts.add(work.text);
    return [tileFor(when, async () => work)];
  });
  byId("recent").replaceChildren(...tiles);
  byId("recent-work").hidden = tiles.length === 0;
}

async function showExamples() {
  const examples = await listExamples().catch(() => []);
  byId("examples").replaceChildren(...examples.map(({ title, load }) => tileFor(title, load)));
}

export function offerScenes() {
  showing = new AbortController();
  byId("open-dialog").showModal();
  showRecent();
  showExamples();
}

export function startOpening() {
  byId("open").onclick = offerScenes;
  byId("open-dialog").onclose = () => byId("open-dialog").open || showing.abort();
  byId("open-file").onclick = () => {
    byId("open-dialog").close();
    byId("scene-file").click();
  };
  byId("forget").onclick = () => forgetVisits().then(keepAnew).then(showRecent);
}
