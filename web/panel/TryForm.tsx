import { useId, useState } from "react";
import { json, request, type Tool, visible } from "./api";

interface Field {
  name: string;
  required: boolean;
  hint?: string;
  /** Values to choose from. Without them, the field is typed in: as text, or else as JSON. */
  choices?: unknown[];
  text: boolean;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

function fieldsOf({ properties, required }: Tool["input_schema"]): Field[] {
  return Object.entries(isObject(properties) ? properties : {}).map(([name, value]) => {
    const schema = isObject(value) ? value : {};
    const text = schema.type === "string";
    const shape =
      text || schema.enum || schema.type === "boolean" ? "" : `JSON ${String(schema.type ?? "value")}.`;
    return {
      name,
      text,
      required: Array.isArray(required) && required.includes(name),
      hint: `${typeof schema.description === "string" ? schema.description : ""} ${shape}`.trim(),
      choices: Array.isArray(schema.enum)
        ? schema.enum
        : schema.type === "boolean"
          ? [true, false]
          : undefined,
    };
  });
}

function parse(name: string, typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    throw new Error(`${visible(name)} is not valid JSON.`);
  }
}

function argumentsOf(fields: Field[], form: FormData): unknown {
  if (!fields.length) return parse("The input", String(form.get("whole") || "{}"));
  return Object.fromEntries(
    fields.flatMap((field, index) => {
      const typed = String(form.get(`field${index}`));
      return typed ? [[field.name, field.text && !field.choices ? typed : parse(field.name, typed)]] : [];
    }),
  );
}

export function TryForm({ tab, tool }: { tab: number; tool: Tool }) {
  const id = useId();
  const fields = fieldsOf(tool.input_schema);
  const [running, setRunning] = useState(false);
  const [outcome, setOutcome] = useState<{ message?: string; output?: unknown }>();

  async function run(form: HTMLFormElement) {
    setRunning(true);
    setOutcome(undefined);
    try {
      const given = argumentsOf(fields, new FormData(form));
      setOutcome(await request("try", { tab, origin: tool.origin, name: tool.name, arguments: given }));
    } catch (error) {
      setOutcome({ message: (error as Error).message });
    }
    setRunning(false);
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!running) void run(event.currentTarget);
      }}
    >
      {fields.map((field, index) => (
        <Input key={field.name} field={field} id={`${id}-${index}`} name={`field${index}`} />
      ))}
      {!fields.length && !tool.input_schema.properties && (
        <Input
          field={{ name: "Input", required: false, hint: "JSON object.", text: false }}
          id={id}
          name="whole"
        />
      )}
      <div className="row">
        <button type="submit" className="primary">
          Try it
        </button>
        <span role="status" className="muted">
          {running ? "Running. Any question appears at the top." : outcome && !outcome.message ? "Done." : ""}
        </span>
      </div>
      {outcome?.message && (
        <p className="error" role="alert">
          {visible(outcome.message)}
        </p>
      )}
      {outcome?.output != null && <pre>{json(outcome.output)}</pre>}
    </form>
  );
}

function Input({ field, id, name }: { field: Field; id: string; name: string }) {
  const shared = {
    id,
    name,
    required: field.required,
    "aria-describedby": field.hint ? `${id}-hint` : undefined,
  };
  return (
    <div className="field">
      <label htmlFor={id}>
        {visible(field.name)} {!field.required && <span className="muted">(optional)</span>}
      </label>
      {field.choices ? (
        <select {...shared}>
          <option value="" />
          {field.choices.map((choice) => (
            <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
              {typeof choice === "string" ? visible(choice) : json(choice)}
            </option>
          ))}
        </select>
      ) : (
        <input {...shared} autoComplete="off" />
      )}
      {field.hint && (
        <small id={`${id}-hint`} className="muted">
          {visible(field.hint)}
        </small>
      )}
    </div>
  );
}
