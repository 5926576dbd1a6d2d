// Each @ts-expect-error fails the compilation if the line after it is accepted.
import createClient from "openapi-fetch";
import type { components, paths } from "./blendd.js";

declare const process: { argv: string[] };
type Scene = components["schemas"]["Scene"];
type Layer = components["schemas"]["Layer"];
type Code = components["schemas"]["Problem"]["code"];

const scenes: Scene[] = [
  { layers: [{ text: "hi" }] },
  {
    canvas: { width: 64, height: 64 },
    layers: [
      { fill: { linear: 90, stops: ["red", { color: [0, 0, 1], at: 0.5 }] }, shadow: { blur: 2 } },
      { layers: [{ image: { asset: "logo.png" }, width: "50%", fit: "contain", blend: { src: "One" } }] },
      { layout: "row", align: "baseline", layers: [{ qr: "hi", color: "navy", width: 40, height: 40 }] },
      { text: ["a", { text: "b", weight: 700 }], font: ["Noto Serif", "Noto Sans"] },
      { text: "hi", size: 12, weight: "bold", align: "center", color: "white" },
    ],
    output: { format: "webp", bloom: true },
  },
];

export const wrongScenes: Scene[] = [
  // @ts-expect-error
  {},
  // @ts-expect-error
  { layers: [{ text: "hi", fill: "red" }] },
  // @ts-expect-error
  { layers: [], output: { format: "tga" } },
];

export const wrongLayers: Layer[] = [
  // @ts-expect-error
  {},
  // @ts-expect-error
  { fill: "red", font: "Noto Sans" },
  // @ts-expect-error
  { text: "hi", align: "baseline" },
  // @ts-expect-error
  { text: "hi", opactiy: 1 },
  // @ts-expect-error
  { text: "hi", anchor: "middle" },
  // @ts-expect-error
  { image: { asset: "a.png", url: "https://example.com/a.png" } },
];

// @ts-expect-error
export const wrongCode: Code = "unheard";

function expect(got: unknown, want: unknown): void {
  if (got !== want) throw new Error(`got ${got}, wanted ${want}`);
}

/** The width in a PNG's header. */
function widthOf(reply: { data?: ArrayBuffer; error?: unknown }): number {
  if (!reply.data) throw new Error(JSON.stringify(reply.error));
  return new DataView(reply.data).getUint32(16);
}

const client = createClient<paths>({ baseUrl: process.argv[2] });
const parseAs = "arrayBuffer";
const path = { path: "art/logo.png" };

for (const body of scenes) expect((await client.POST("/v1/composite", { body, parseAs })).response.status, 200);

const query = { width: 40, format: "png", "bloom.blur": 2 } as const;
expect(widthOf(await client.GET("/v1/assets/{path}", { params: { path, query }, parseAs })), 40);
expect(
  widthOf(await client.GET("/v1/preview/{path}", { params: { path, query: { ...query, blends: "max" } }, parseAs })),
  40,
);
const cropped = { "crop.width": 12, flip: "both" } as const;
expect(widthOf(await client.GET("/v1/assets/{path}", { params: { path, query: cropped }, parseAs })), 12);
// @ts-expect-error
expect((await client.GET("/v1/assets/{path}", { params: { path, query: { font: "A" } } })).error?.code, "bad-scene");
expect((await client.GET("/v1/inspect/{path}", { params: { path } })).data?.format, "png");
expect((await client.GET("/v1/assets", { params: { query: { folder: "art" } } })).data?.entries?.[0].path, path.path);

const template = { name: "bar" };
expect(
  widthOf(
    await client.GET("/v1/templates/{name}", { params: { path: template, query: { variables: { width: 7 } } }, parseAs }),
  ),
  7,
);
const body = { width: 9, colors: ["red", "blue"] };
expect(widthOf(await client.POST("/v1/templates/{name}", { params: { path: template }, body, parseAs })), 9);

const missing: Code = "not-found";
expect((await client.GET("/v1/inspect/{path}", { params: { path: { path: "none.png" } } })).error?.code, missing);
console.log("The generated types accept and refuse what they should, and their client works.");
