// The control for one value of a SchemaForm.
import type { ChangeEvent } from "react";
import { Draft, objectOf, type Shape } from "./schema";

interface Props {
  attributes: { id: string; name: string };
  shape: Shape;
  display(text: string): string;
  value: unknown;
  onChange(value: unknown): void;
}

/** Text that may be longer than this gets several lines. */
const LONGEST_LINE = 500;

const show = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** What a date or time picker holds for a value, in this browser's time zone. */
function forPicker(format: unknown, text: string): string | undefined {
  if (format === "date") return /^(\d{4,}-\d\d-\d\d)?$/.test(text) ? text : undefined;
  if (format === "time") return /^(\d\d:\d\d(:\d\d)?)?$/.test(text) ? text : undefined;
  if (format !== "date-time") return undefined;
  const moment = new Date(text);
  if (Number.isNaN(+moment)) return text ? undefined : "";
  return new Date(+moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function fromPicker(format: unknown, text: string): string {
  if (format === "date-time") return new Date(text).toJSON() ?? text;
  return format === "time" && text.length === 5 ? `${text}:00` : text;
}

function readFile(file: File): Promise<{ name: string; base64: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).split(",").at(-1) ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export function Control({ attributes, shape: { kind, schema, choices }, display, value, onChange }: Props) {
  const fallback = (schema.default ?? "") === "" ? "" : `Default: ${display(show(schema.default))}`;
  const placeholder = value === "" || value === null ? `Sent as ${JSON.stringify(value)}` : fallback;
  const typed = (wrap: (text: string) => unknown) => (event: ChangeEvent<{ value: string }>) =>
    onChange(event.currentTarget.value === "" ? undefined : wrap(event.currentTarget.value));
  const shared = { ...attributes, placeholder, autoComplete: "off" };

  if (kind === "choice") {
    return (
      <select {...attributes} value={value == null ? "" : JSON.stringify(value)} onChange={typed(JSON.parse)}>
        <option value="">{placeholder}</option>
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {display(show(choice)) || '""'}
          </option>
        ))}
      </select>
    );
  }
  if (kind === "file") {
    const choose = async ({ currentTarget: { files } }: ChangeEvent<HTMLInputElement>) =>
      onChange(files?.[0] && (await readFile(files[0])));
    const { name } = objectOf(value);
    return (
      <>
        <input {...attributes} type="file" onChange={choose} />
        {typeof name === "string" && <small>Sends {name}</small>}
      </>
    );
  }
  if (kind !== "text") {
    const blank = value === undefined || (value === null && kind === "number");
    const text = value instanceof Draft ? value.text : blank ? "" : JSON.stringify(value);
    const draft = typed((each) => (each.trim() ? new Draft(each) : undefined));
    return kind === "number" ? (
      <input {...shared} inputMode="decimal" value={text} onChange={draft} />
    ) : (
      <textarea
        {...shared}
        className="json"
        placeholder={fallback || "JSON"}
        spellCheck={false}
        value={text}
        onChange={draft}
      />
    );
  }
  const { format, pattern, maxLength } = schema;
  const text = (value ?? "") as string;
  const picked = forPicker(format, text);
  if (picked !== undefined) {
    const type = format === "date-time" ? "datetime-local" : (format as string);
    return (
      <input
        {...attributes}
        type={type}
        value={picked}
        onChange={typed((each) => fromPicker(format, each))}
      />
    );
  }
  const oneLine = !text.includes("\n") && (format || pattern || Number(maxLength) <= LONGEST_LINE);
  const Tag = oneLine ? "input" : "textarea";
  return <Tag {...shared} value={text} onChange={typed(String)} />;
}
