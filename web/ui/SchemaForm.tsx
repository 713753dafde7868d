import { type ReactNode, useState } from "react";
import { Fields } from "./SchemaFields";
import { isObject, type Json, objectOf, parse, type Shape, sent, shapeOf } from "./schema";
import "./schema-form.css";

interface Props {
  schema: unknown;
  onSubmit(values: Json): void;
  /** Makes the schema's own words safe to read, where they come from a stranger. */
  display?(text: string): string;
  /** The form's buttons. */
  children: ReactNode;
}

/** A form for an object of this JSON Schema, which can also be edited as JSON. */
export function SchemaForm({ schema, onSubmit, display = (text) => text, children }: Props) {
  const root = objectOf(schema);
  const shape: Shape = { ...shapeOf(root, root, 0), kind: "object" };
  const hasFields = Object.keys(objectOf(shape.schema.properties)).length > 0;
  const takesAnything = !shape.schema.properties && shape.schema.additionalProperties !== false;
  const [values, setValues] = useState<Json>({});
  const [json, setJson] = useState(takesAnything ? "{}" : undefined);
  const [error, setError] = useState("");

  function withValues(use: (values: Json) => void) {
    try {
      const found = json === undefined ? sent(values, shape, true, root, []) : parse("This", json || "{}");
      if (!isObject(found)) throw new Error("The arguments must be a JSON object.");
      setError("");
      use(found);
    } catch (problem) {
      setError(display((problem as Error).message));
    }
  }

  const toggleJson = () =>
    withValues((found) => {
      setValues(found);
      setJson(json === undefined ? JSON.stringify(found, null, 2) : undefined);
    });

  return (
    <form
      className="schema-form"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        // A date that is half typed has no value, and would be left out without a word.
        const inputs = [...event.currentTarget.querySelectorAll("input")];
        const unfinished = inputs.find((each) => each.validity.badInput);
        if (unfinished) setError(`${display(unfinished.name)} is not complete.`);
        else withValues(onSubmit);
      }}
      onClickCapture={(event) => {
        // The second click of a double click would send again, or remove the row that took the place.
        if (event.detail > 1 && (event.target as Element).closest("button")) {
          event.preventDefault();
          event.stopPropagation();
        }
      }}
      onKeyDown={(event) => {
        const multiline = event.target instanceof HTMLTextAreaElement;
        const sends = event.key === "Enter" && (!multiline || event.ctrlKey || event.metaKey);
        if (sends && event.repeat) event.preventDefault();
        else if (sends && multiline) event.currentTarget.requestSubmit();
      }}
    >
      {json === undefined ? (
        <Fields
          form={{ root, display }}
          path={[]}
          schema={shape.schema}
          value={values}
          onChange={setValues}
        />
      ) : (
        <textarea
          aria-label="Arguments as JSON"
          className="json"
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
        {hasFields && (
          <button type="button" className="quiet" onClick={toggleJson}>
            {json === undefined ? "Edit as JSON" : "Back to the form"}
          </button>
        )}
      </div>
    </form>
  );
}
