/** Keeps the picture and its boxes in step with the work. One is drawn at a time, so replies cannot change places. */
import { onReturn } from "../shared/connection.js";
import { isPassing } from "../shared/daemon.js";
import { byId, decodeImage } from "../shared/dom.js";
import { byteCount } from "../shared/values.js";
import { Viewport } from "../shared/viewport.js";
import { durationToShow, moves } from "./motion.js";
import { composite, layOut, presentRequest, quickFormat, stillAt } from "./requests.js";
import { announce, on, state } from "./store.js";

/** An overtaken request may run this much longer: a drag then shows steps, and a slow scene holds nothing up. */
const GRACE_MILLISECONDS = 400;

export const viewport = new Viewport(byId("stage"), byId("canvas"), byId("zoom"));

/** @type {AbortController | undefined} */
let running;
let isOvertaken = false;

/** @param {number} milliseconds */
const duration = (milliseconds) => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;

/**
 * @param {import("./requests.js").Request} request
 * @param {AbortSignal} signal
 */
async function timedPicture(request, signal) {
  const start = performance.now();
  const response = await composite(request, signal);
  const blob = await response.blob();
  const roundTrip = performance.now() - start;
  const inDaemon = Number(response.headers.get("Server-Timing")?.match(/total;dur=([\d.]+)/)?.[1]);
  return { picture: await decodeImage(blob), blob, inDaemon, roundTrip };
}

/** @param {Awaited<ReturnType<typeof timedPicture>>} drawn */
function show({ picture, blob, inDaemon, roundTrip }) {
  const { naturalWidth: width, naturalHeight: height } = picture;
  const format = blob.type.replace("image/", "").toUpperCase();
  byId("picture").replaceWith(Object.assign(picture, { id: "picture", alt: "The rendered scene" }));
  byId("canvas").hidden = false;
  viewport.show({ width, height });
  byId("file-figures").textContent = `${width} × ${height} · ${format} · ${byteCount(blob.size)}`;
  byId("time").textContent = inDaemon >= 0 ? `${duration(inDaemon)} in blendd` : "";
  byId("round-trip").textContent = `${duration(roundTrip)} round trip`;
}

/** @type {(signal: AbortSignal) => Promise<void>} */
async function render(signal) {
  const wasStill = !moves();
  const request = presentRequest(
    wasStill
      ? undefined
      : { ...stillAt(state.time), ...(state.playing && { format: quickFormat(state.scene) }) },
  );
  const layout = state.playing ? undefined : await layOut(request, signal);
  if (layout) state.duration = durationToShow(layout.duration);
  /* Only the daemon can tell how long a scene lasts, and so which moment to ask for. */
  if ((wasStill && moves()) || state.time > state.duration) {
    state.time = Math.min(state.time, state.duration);
    return render(signal);
  }
  const drawn = await timedPicture(request, signal);
  if (layout)
    Object.assign(state, { canvas: { width: layout.width, height: layout.height }, boxes: layout.layers });
  show(drawn);
}

/** @param {import("../shared/daemon.js").Problem | undefined} problem */
function report(problem) {
  state.withheld = Boolean(problem && !isPassing(problem) && state.typing && !state.problem);
  state.problem = state.withheld ? undefined : problem;
}

async function refresh() {
  if (running) {
    const overtaken = running;
    isOvertaken = true;
    setTimeout(() => overtaken.abort(), GRACE_MILLISECONDS);
    return;
  }
  byId("view").ariaBusy = "true";
  do {
    isOvertaken = false;
    running = new AbortController();
    const problem = await render(running.signal).catch((error) => error);
    if (!problem || !isOvertaken) report(problem);
    if (isOvertaken && !problem) announce("result");
  } while (isOvertaken);
  running = undefined;
  byId("view").ariaBusy = "false";
  announce("result");
}

export function startPreview() {
  on(["scene", "time"], refresh);
  onReturn(refresh);
  byId("retry").onclick = refresh;
}
