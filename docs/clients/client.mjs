#!/usr/bin/env node
// Watermarks a photograph, and prints a signed link to a card. Needs Node 18 or later.
//     API_KEY=... SIGNING_KEY=... client.mjs http://127.0.0.1:8080 photo.jpg marked.png
import { createHmac } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";

/**
 * @param {string} server
 * @param {string} apiKey
 * @param {object} scene
 * @param {Record<string, Blob>} images What the scene's `ref`s name.
 * @returns {Promise<Uint8Array>}
 */
async function composite(server, apiKey, scene, images) {
  const body = new FormData();
  body.set("scene", JSON.stringify(scene));
  for (const [name, image] of Object.entries(images)) body.set(name, image);
  const headers = { Authorization: `Bearer ${apiKey}` };
  const response = await fetch(`${server}/v1/composite`, { method: "POST", headers, body });
  if (response.ok) return new Uint8Array(await response.arrayBuffer());
  const problem = await response.json();
  throw new Error(`${problem.detail} ${problem.pointer ?? ""}`);
}

/**
 * Always the same link, so that caches keep its picture and an og:image lasts.
 * @param {string} server
 * @param {string} signingKey
 * @param {string} path
 * @param {Record<string, string>} values
 * @param {number} [seconds] The link then lasts from that long to twice that, and changes once in each such period.
 * @returns {string}
 */
function signedLink(server, signingKey, path, values, seconds) {
  const link = new URL(path, server);
  for (const [name, value] of Object.entries(values)) link.searchParams.set(name, value);
  if (seconds) link.searchParams.set("expires", String((Math.floor(Date.now() / 1000 / seconds) + 2) * seconds));
  link.searchParams.set("sig", createHmac("sha256", signingKey).update(link.pathname + link.search).digest("hex"));
  return link.href;
}

const [server, photo, output] = process.argv.slice(2);
const { API_KEY = "", SIGNING_KEY = "" } = process.env;
const layers = [
  { image: { ref: "photo" } },
  { image: { asset: "logo.png" }, width: "25%", anchor: "bottom-right", opacity: 0.7 },
];
await writeFile(output, await composite(server, API_KEY, { layers }, { photo: new Blob([await readFile(photo)]) }));
console.log(signedLink(server, SIGNING_KEY, "/v1/templates/card", { title: "It's signed" }));
