/** What the daemon says of itself and of a scene's keys. The page has no list of names or ranges of its own. */

/**
 * @typedef {object} Schema
 * @property {string} [description]
 * @property {string[]} [enum]
 * @property {Schema[]} [anyOf]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {any} [default]
 */

/** @type {{version: string, isa: string, threads: number, fonts: string[], sources: {assets: boolean}}} */
export let capabilities;

/** @type {Record<string, {properties: Record<string, Schema>}>} */
let schemas;

/** @type {Map<string, string>} */
let keysByFolded;

/**
 * Names that the daemon takes for the same fold to the same.
 * @param {unknown} name
 */
export const fold = (name) => String(name).toLowerCase().replace(/[-_ ]/g, "").replace("colour", "color");

/**
 * @param {any} openApi
 * @param {typeof capabilities} stated
 */
export function learn(openApi, stated) {
  capabilities = stated;
  schemas = openApi.components.schemas;
  const keys = Object.values(schemas).flatMap((schema) => Object.keys(schema.properties ?? {}));
  keysByFolded = new Map(keys.map((key) => [fold(key), key]));
}

/** @type {(key: string) => string} */
export const usualKey = (key) => keysByFolded.get(fold(key)) ?? key;

/** @type {(object: string, key: string) => Schema} */
export function schemaOf(object, key) {
  const schema = schemas[object].properties[key];
  return schema && { ...schema, default: schema["x-default"] };
}

/**
 * One name for each value: the schema lists the other spellings after these.
 * @param {Schema} schema
 */
export const usualNames = (schema) => (schema.anyOf ?? [schema]).find((form) => form.enum)?.enum ?? [];
