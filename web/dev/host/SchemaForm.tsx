import { type ReactNode, useId, useRef, useState } from "react";
import type { Json } from "./link";
import { argumentsOf, type Field, fieldsOf, parse, type Schema, show } from "./schema";
import "./form.css";

interface Props {
  schema: Schema;
  onSubmit(values: Json): void;
  /** The form's buttons. */
  children: ReactNode;
}

export function SchemaForm({ schema, onSubmit, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [json, setJson] = useState<string>();
  const [error, setError] = useState("");
  const fields = fieldsOf(schema);

  function withValues(use: (values: Json) => void) {
    try {
      const values =
        json === undefined
          ? argumentsOf(fields, new FormData(form.current ?? undefined))
          : parse("This", json);
      if (values?.constructor !== Object) throw new Error("The arguments must be a JSON object.");
      setError("");
      use(values);
    } catch (problem) {
      setError((problem as Error).message);
    }
  }

  function toggleJson() {
    if (json === undefined) return withValues((values) => setJson(JSON.stringify(values, null, 2)));
    setJson(undefined);
    setError("");
  }

  return (
    <form
      ref={form}
      className="schema-form"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        withValues(onSubmit);
      }}
    >
      {fields.map((field) => (
        <Input key={field.name} field={field} hidden={json !== undefined} />
      ))}
      {json !== undefined && (
        <textarea
          aria-label="Arguments as JSON"
          rows={6}
          spellCheck={false}
          value={json}
          onChange={(event) => setJson(event.currentTarget.value)}
        />
      )}
      {error && (
        <p className="error" role="alert">
          {error}
        </p>
      )}
      <div className="buttons">
        {children}
        {fields.length > 0 && (
          <button type="button" className="quiet" onClick={toggleJson}>
            {json === undefined ? "Edit as JSON" : "Back to the form"}
          </button>
        )}
      </div>
    </form>
  );
}

function Input({ field, hidden }: { field: Field; hidden: boolean }) {
  const id = useId();
  const { name, kind, hint, required, placeholder } = field;
  const shared = { id, name, required, "aria-describedby": hint && `${id}-hint` };
  return (
    <div hidden={hidden}>
      <label htmlFor={id}>
        <code>{name}</code> {!required && <span className="muted">optional</span>}
      </label>
      {kind === "choice" ? (
        <select {...shared}>
          <option value="">{placeholder}</option>
          {field.choices.map((choice) => (
            <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
              {show(choice)}
            </option>
          ))}
        </select>
      ) : kind === "json" ? (
        <textarea {...shared} rows={2} placeholder={placeholder} spellCheck={false} />
      ) : (
        <input
          {...shared}
          inputMode={kind === "number" ? "decimal" : "text"}
          placeholder={placeholder}
          autoComplete="off"
        />
      )}
      {hint && (
        <small id={`${id}-hint`} className="muted">
          {hint}
        </small>
      )}
    </div>
  );
}
