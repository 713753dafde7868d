// Turns a JSON Schema into form fields, and what was typed into arguments.
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  title?: string;
  description?: string;
  format?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Field {
  name: string;
  required: boolean;
  /** Text is sent as typed. Everything else is typed, or chosen, as JSON. */
  kind: "text" | "number" | "choice" | "json";
  choices: unknown[];
  hint?: string;
  placeholder: string;
}

/** Follow a reference, and see through "X or null". */
function simplify(schema: Schema, root: Schema): Schema {
  const resolve = (each: Schema) => ({ ...root.$defs?.[each.$ref?.split("/").pop() ?? ""], ...each });
  const [only, ...others] = (schema.anyOf ?? []).filter((each) => each.type !== "null");
  return only && !others.length ? { ...resolve(only), ...schema } : resolve(schema);
}

function field(name: string, schema: Schema, required: boolean): Field {
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const constants = schema.oneOf?.every((each) => "const" in each)
    ? schema.oneOf.map((each) => each.const)
    : [];
  const choices = schema.enum ?? (type === "boolean" ? [true, false] : constants);
  const scalar = type === "string" ? "text" : type === "number" || type === "integer" ? "number" : "json";
  const example = schema.format ?? { array: "[…] as JSON", object: "{…} as JSON" }[type ?? ""] ?? "";
  return {
    name,
    required,
    kind: choices.length ? "choice" : scalar,
    choices,
    hint: schema.description,
    placeholder: (schema.default ?? "") === "" ? example : `Default: ${show(schema.default)}`,
  };
}

export const show = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export function fieldsOf(schema: Schema): Field[] {
  return Object.entries(schema.properties ?? {}).map(([name, property]) =>
    field(name, simplify(property, schema), schema.required?.includes(name) ?? false),
  );
}

/** An empty field is left out. Nothing is validated: a model can send anything, and so can this form. */
export function argumentsOf(fields: Field[], data: FormData): Record<string, unknown> {
  const entries = fields.flatMap(({ name, kind }) => {
    const text = String(data.get(name) ?? "");
    return text === "" ? [] : [[name, kind === "text" ? text : parse(name, text)]];
  });
  return Object.fromEntries(entries);
}

export function parse(name: string, text: string) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${(error as Error).message}`);
  }
}
