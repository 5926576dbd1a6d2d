/** Starts the page. The parts know each other only through the store. */
import { startAdding } from "./adding.js";
import { startAssets } from "./assets.js";
import { startCompare } from "./compare.js";
import { callForJson } from "./daemon.js";
import { byId, takesText } from "./dom.js";
import { startDragging } from "./dragging.js";
import { startEditor } from "./editor.js";
import { startExporting } from "./exporting.js";
import { learn } from "./facts.js";
import { startFootprints } from "./footprints.js";
import { formatJson } from "./format.js";
import { startInspector } from "./inspector.js";
import { startLayers } from "./layers.js";
import { startPreview } from "./preview.js";
import { load, on, redo, setText, state, undo } from "./store.js";

/** One of the example's discs, which shows the blend modes well. */
const FIRST_SELECTION = "/layers/4";

function startToolbar() {
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("clear").onclick = () => setText(formatJson({ canvas: state.canvas, layers: [] }));
  addEventListener("keydown", (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
    if (!isUndo || takesText(event.target) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    (event.shiftKey ? redo : undo)();
  });
  on(["scene"], () => {
    byId("undo").ariaDisabled = String(state.past.length === 0);
    byId("redo").ariaDisabled = String(state.future.length === 0);
    for (const fields of document.querySelectorAll(".editing"))
      fields.toggleAttribute("disabled", !state.editable);
  });
}

async function start() {
  const paths = ["openapi.json", "v1/capabilities", "playground/example.json"];
  const [openApi, capabilities, example] = await Promise.all(paths.map((path) => callForJson(path)));
  const { version, isa, threads } = capabilities;
  learn(openApi, capabilities);
  byId("about").textContent = `${version} · ${isa} · ${threads} ${threads === 1 ? "thread" : "threads"}`;
  startToolbar();
  startPreview();
  /* The rows come before the footprints, whose news has thumbnails drawn into them. */
  startLayers();
  startFootprints();
  startDragging();
  startInspector();
  startEditor();
  startCompare();
  startAdding();
  startAssets();
  startExporting();
  byId("workspace").inert = byId("actions").inert = false;
  load({ text: formatJson(example), selection: FIRST_SELECTION });
}

start().catch((problem) => {
  byId("toast").textContent = `The playground could not start. ${problem.message}`;
});
