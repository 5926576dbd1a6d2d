/** The daemon's complaint, over the picture, with the ways to mend it. */
import { isPassing } from "../shared/daemon.js";
import { byId } from "../shared/dom.js";
import { contentKeys } from "../shared/schema.js";
import { isObject } from "../shared/values.js";
import { goToProblem, markProblem } from "./source.js";
import { edit, on, problemPointer, state } from "./store.js";
import { stepsOf } from "./tokens.js";

/** The key that is complained of, if the scene can do without it. */
function removableKey() {
  const steps = stepsOf(problemPointer());
  const key = steps.pop() ?? "";
  const owner = steps.reduce((outer, step) => outer?.[step], state.scene);
  const isContent = [...steps.slice(-1), key].some(
    (step) => step !== "layers" && contentKeys().includes(step),
  );
  return state.editable && isObject(owner) && Object.hasOwn(owner, key) && key !== "layers" && !isContent
    ? { owner, key }
    : undefined;
}

function removeKey() {
  const { owner, key } = removableKey() ?? {};
  if (key) edit(() => void delete owner?.[key]);
}

function showProblem() {
  const { problem } = state;
  const [place, key] = [markProblem(), removableKey()?.key];
  byId("problem").hidden = !problem;
  byId("problem-title").textContent = problem ? `${problem.title ?? "Cannot show the picture"}.` : "";
  byId("problem-detail").textContent = problem?.message ?? "";
  Object.assign(byId("problem-place"), { hidden: !place, textContent: place, title: problem?.pointer ?? "" });
  Object.assign(byId("remove-key"), { hidden: !key, title: `Remove “${key}” from the scene` });
  byId("retry").hidden = !problem || !isPassing(problem);
}

export function startProblem() {
  byId("problem-place").onclick = goToProblem;
  byId("remove-key").onclick = removeKey;
  on(["result"], showProblem);
}
