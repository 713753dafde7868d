// The fields of a SchemaForm: objects and lists of them, and each one's label.
import { useId } from "react";
import { Control } from "./SchemaControl";
import { fits, type Json, listOf, objectOf, own, shapeOf } from "./schema";

interface Props<Value> {
  form: { root: Json; display(text: string): string };
  path: string[];
  schema: unknown;
  value: Value;
  onChange(value: Value): void;
}

/** An object's fields, and any others that were written as JSON. */
export function Fields({ form, path, schema, value, onChange }: Props<Json>) {
  const { properties, required } = objectOf(schema);
  const declared = objectOf(properties);
  return Object.keys({ ...declared, ...value }).map((name) => (
    <Field
      key={name}
      form={form}
      path={[...path, name]}
      schema={own(declared, name)}
      required={listOf(required).includes(name)}
      value={own(value, name)}
      onChange={(changed) => onChange({ ...value, [name]: changed })}
    />
  ));
}

function Items({ form, path, schema, value, onChange }: Props<unknown[]>) {
  return (
    <>
      {value.map((item, index) => (
        <Field
          // biome-ignore lint/suspicious/noArrayIndexKey: an item has no identity, and its field no state
          key={index}
          form={form}
          path={[...path, `${index + 1}`]}
          schema={schema}
          required
          value={item}
          onChange={(changed) => onChange(value.with(index, changed))}
          onRemove={() => onChange(value.toSpliced(index, 1))}
        />
      ))}
      <button type="button" className="small" onClick={() => onChange([...value, undefined])}>
        Add to {form.display(path.at(-1) ?? "")}
      </button>
    </>
  );
}

function Field(props: Props<unknown> & { required: boolean; onRemove?(): void }) {
  const { form, path, schema: given, required, value, onChange, onRemove } = props;
  const id = useId();
  const declared = shapeOf(given, form.root, path.length);
  const shape = fits(declared, value) ? declared : { ...declared, kind: "json" as const };
  const { kind, schema, nullable } = shape;
  const name = form.display(path.at(-1) ?? "");
  const fullName = form.display(path.join("."));
  const grouped = kind === "object" || kind === "list";

  /** A value that cannot be typed, since an empty field is left out. */
  const toggle = (label: string, special: unknown) => (
    <button
      type="button"
      className="small quiet"
      aria-pressed={JSON.stringify(value) === JSON.stringify(special)}
      title={`Send ${fullName} as ${JSON.stringify(special)}`}
      onClick={() => onChange(JSON.stringify(value) === JSON.stringify(special) ? undefined : special)}
    >
      {label}
    </button>
  );
  const blank = value == null || value === "" || (Array.isArray(value) && !value.length);
  const remove = onRemove ?? (kind === "object" && !required && !blank && (() => onChange(undefined)));
  const Label = grouped ? "span" : "label";
  const caption = (
    <div className="label">
      <Label id={`${id}-label`} htmlFor={grouped ? undefined : id}>
        <code>{name}</code> {!required && <span className="muted">optional</span>}
      </Label>
      {blank && !required && kind === "text" && !schema.format && toggle("empty", "")}
      {blank && !required && kind === "list" && toggle("empty", [])}
      {blank && nullable && toggle("null", null)}
      {remove && (
        <button type="button" className="small quiet" title={`Remove ${fullName}`} onClick={remove}>
          Remove
        </button>
      )}
    </div>
  );
  const hint = typeof schema.description === "string" && (
    <small id={`${id}-hint`} className="muted">
      {form.display(schema.description)}
    </small>
  );
  const describedBy = hint ? `${id}-hint` : undefined;

  if (!grouped) {
    const attributes = {
      id,
      name: path.join("."),
      "aria-required": required,
      "aria-describedby": describedBy,
    };
    return (
      <div>
        {caption}
        <Control
          attributes={attributes}
          shape={shape}
          display={form.display}
          value={value}
          onChange={onChange}
        />
        {hint}
      </div>
    );
  }
  return (
    <fieldset aria-labelledby={`${id}-label`} aria-describedby={describedBy}>
      {caption}
      {hint}
      <div className="nested">
        {kind === "list" ? (
          <Items {...props} schema={schema.items} value={listOf(value)} />
        ) : value === null || (blank && !required) ? (
          <button type="button" className="small" onClick={() => onChange({})}>
            Set {name}
          </button>
        ) : (
          <Fields {...props} schema={schema} value={objectOf(value)} />
        )}
      </div>
    </fieldset>
  );
}
