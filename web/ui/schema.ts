// Reads a JSON Schema as form fields. The schema may come from anyone, so none of its shape is trusted.
export type Json = Record<string, unknown>;

/** What was typed where JSON is expected. It is parsed on sending, so half a number is never lost. */
export class Draft {
  constructor(readonly text: string) {}
}

export type Kind = "choice" | "text" | "number" | "file" | "object" | "list" | "json";

export interface Shape {
  kind: Kind;
  schema: Json;
  nullable: boolean;
  choices: unknown[];
}

/** A required field that refers to itself would never end. */
const DEEPEST = 6;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Draft);
export const objectOf = (value: unknown): Json => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const own = (object: Json, key: string) => (Object.hasOwn(object, key) ? object[key] : undefined);

function resolve(given: unknown, root: Json): Json {
  const schema = objectOf(given);
  if (typeof schema.$ref !== "string") return schema;
  const steps = schema.$ref.split("/").slice(1);
  return { ...steps.reduce((part, step) => objectOf(own(part, step)), root), ...schema };
}

function kindOf(schema: Json, type: unknown): Kind {
  const fields = Object.keys(objectOf(schema.properties));
  if (type === "string") return "text";
  if (type === "number" || type === "integer") return "number";
  if (fields.includes("name") && fields.includes("base64")) return "file";
  if (fields.length) return "object";
  return type === "array" && isObject(schema.items) ? "list" : "json";
}

/** Follow a reference, see through "X or null", and choose a control. */
export function shapeOf(given: unknown, root: Json, depth: number): Shape {
  let schema = resolve(given, root);
  const options = listOf(schema.anyOf ?? schema.oneOf).map((each) => resolve(each, root));
  const others = options.filter((each) => each.type !== "null");
  if (others.length === 1) schema = { ...others[0], ...schema };
  const types = [schema.type ?? []].flat();
  const [type, ...moreTypes] = types.filter((each) => each !== "null");
  const nullable = others.length < options.length || types.includes("null");
  const constants = (others.length ? others : [schema]).map((each) =>
    "const" in each ? [each.const] : listOf(each.enum),
  );
  const listed = constants.every((each) => each.length) ? constants.flat() : listOf(schema.enum);
  const choices = listed.length || type !== "boolean" || moreTypes.length ? listed : [true, false];
  const kind = moreTypes.length || depth > DEEPEST ? "json" : kindOf(schema, type);
  return { kind: choices.length ? "choice" : kind, schema, nullable, choices };
}

/** Whether a field's own control can show `value`. One written as JSON may be anything. */
export function fits({ kind, choices, nullable }: Shape, value: unknown): boolean {
  if (value === undefined || (value === null && nullable)) return true;
  if (kind === "choice") return choices.some((each) => JSON.stringify(each) === JSON.stringify(value));
  if (kind === "text") return typeof value === "string";
  if (kind === "number") return typeof value === "number" || value instanceof Draft;
  return kind === "list" ? Array.isArray(value) : isObject(value);
}

export function parse(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${(error as Error).message}`);
  }
}

/**
 * What the form sends for `value`. An empty field is left out, unless it is required and can be empty.
 * Nothing is validated: a model can send anything, and so can this form.
 */
export function sent(value: unknown, shape: Shape, required: boolean, root: Json, path: string[]): unknown {
  const { kind, schema } = shape;
  if (value instanceof Draft) {
    if (kind !== "number") return parse(path.join("."), value.text);
    const number = Number(value.text);
    if (!Number.isFinite(number)) throw new Error(`${path.join(".")} is not a number. Write it as 1234.5.`);
    return number;
  }
  const part = (each: unknown, given: unknown, needed: boolean, step: string) =>
    sent(each, shapeOf(given, root, path.length + 1), needed, root, [...path, step]);
  if (Array.isArray(value)) return value.map((each, index) => part(each, schema.items, true, `${index + 1}`));
  if (isObject(value) || (value === undefined && required && kind === "object")) {
    const [given, properties] = [objectOf(value), objectOf(schema.properties)];
    const entries = Object.keys({ ...properties, ...given }).map((name) => {
      const needed = kind === "object" && listOf(schema.required).includes(name);
      return [name, part(own(given, name), own(properties, name), needed, name)];
    });
    return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
  }
  if (value !== undefined || !required) return value;
  return kind === "list" ? [] : kind === "text" && !schema.format ? "" : undefined;
}
