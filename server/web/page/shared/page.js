/** What the playground and the gallery both do first. */
import { capabilities, onCapabilities, startConnection } from "./connection.js";
import { call, messageOf } from "./daemon.js";
import { byId } from "./dom.js";
import { placeIcons } from "./icons.js";
import { learnSchemas } from "./schema.js";

function showAbout() {
  const { version, isa, threads } = capabilities;
  byId("about").textContent = version
    ? `${version} · ${isa} · ${threads} ${threads === 1 ? "thread" : "threads"}`
    : "";
}

/** @param {() => Promise<void>} start The page's own part. It needs no key, so that work is never locked in. */
export async function startPage(start) {
  try {
    placeIcons();
    onCapabilities(showAbout);
    learnSchemas(await (await call("openapi.json")).text());
    await start();
    startConnection();
    byId("workspace").inert = byId("actions").inert = false;
  } catch (problem) {
    byId("notice").textContent = `The page could not start. ${messageOf(problem)}`;
  }
}
