/** What the daemon's JSON Schema says of a scene's keys, so that the pages need no list of names or ranges. */
import { fold } from "./values.js";

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string} [title] Of a named schema, its name.
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {string[]} [enum]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [oneOf]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {any} [default]
 */

/** @type {Record<string, Schema>} */
let schemas;

/** @type {Map<string, string>} */
let keysByFolded;

/** @param {string} openApi The document. It spells `default` otherwise, for the sake of generators of types. */
export function learnSchemas(openApi) {
  const withDefault = (/** @type {string} */ _, /** @type {any} */ value) =>
    value?.["x-default"] === undefined ? value : { ...value, default: value["x-default"] };
  schemas = JSON.parse(openApi, withDefault).components.schemas;
  const keys = Object.values(schemas).flatMap((schema) => Object.keys(schema.properties ?? {}));
  keysByFolded = new Map(keys.map((key) => [fold(key), key]));
}

/** @type {(key: string) => string} */
export const usualKey = (key) => keysByFolded.get(fold(key)) ?? key;

/**
 * Each form that a value may take, with references followed.
 * @param {Schema} schema
 * @returns {Schema[]}
 */
export function formsOf(schema) {
  const title = schema.$ref?.split("/").at(-1);
  if (title) return formsOf({ ...schemas[title], title });
  return (!schema.properties && (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf)) || [schema];
}

/** @type {(schema: Schema, type: string) => Schema | undefined} The form that has this JSON type or title. */
export const formOf = (schema, type) =>
  formsOf(schema).find((form) => [form.type, form.title].flat().includes(type));

/** @type {(schema: Schema) => Record<string, Schema>} The keys of a value that may be an object. */
export const keysWithin = (schema) => formsOf(schema).find((form) => form.properties)?.properties ?? {};

/** @param {string} name Of an object, such as "Canvas". */
export const keysOf = (name) => keysWithin(schemas[name]);

/** The keys that each make one kind of layer, such as "text". */
export const contentKeys = () => (schemas.Layer.oneOf ?? []).flatMap((kind) => kind.required ?? []);

/**
 * A kind narrows the keys that all layers have, and marks those that it lacks as false.
 * @param {string} content
 * @returns {Record<string, Schema>}
 */
export function layerKeys(content) {
  const kind = schemas.Layer.oneOf?.find(({ required }) => required?.includes(content));
  return Object.fromEntries(
    Object.entries({ ...keysOf("Layer"), ...kind?.properties }).filter(([, key]) => key),
  );
}

/**
 * One name for each value: the schema lists the other spellings after these.
 * @param {Schema} schema
 */
export const usualNames = (schema) => formsOf(schema).find((form) => form.enum)?.enum ?? [];
