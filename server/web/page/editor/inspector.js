/** Keeps the three forms filled. */
import { onCapabilities } from "../shared/connection.js";
import { byId } from "../shared/dom.js";
import { formIn } from "../shared/form.js";
import { layerForm } from "./layer-form.js";
import { sceneForm, variablesForm } from "./scene-form.js";
import { on, state } from "./store.js";

export function startInspector() {
  const forms = Object.entries({ layer: layerForm, scene: sceneForm, variable: variablesForm });
  for (const [name, describe] of forms) {
    const show = formIn(byId(`${name}-fields`));
    const fill = () => show(describe());
    on(["scene", "selection", "images"], fill);
    on(["result"], () => state.playing || fill());
    onCapabilities(fill);
  }
}
