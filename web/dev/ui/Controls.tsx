import { useId } from "react";
import type { Status } from "./status";
import { choicesOf, type Switches } from "./switches";

interface Props {
  status: Status;
  switches: Switches;
  onSwitch(changes: Partial<Switches>): void;
}

export function Controls({ status, switches, onSwitch }: Props) {
  const id = useId();
  const become = ({ value }: HTMLInputElement) => onSwitch({ user: value.trim() });
  return (
    <div className="controls">
      <div>
        <label htmlFor={`${id}-user`}>User</label>
        <input
          id={`${id}-user`}
          size={9}
          maxLength={64}
          defaultValue={switches.user}
          placeholder="signed out"
          onBlur={(event) => become(event.currentTarget)}
          onKeyDown={(event) => event.key === "Enter" && become(event.currentTarget)}
        />
      </div>
      {choicesOf(status).map(([key, label, options]) => (
        <div key={key}>
          <label htmlFor={`${id}-${key}`}>{label}</label>
          <select
            id={`${id}-${key}`}
            value={switches[key]}
            onChange={(event) => onSwitch({ [key]: event.currentTarget.value })}
          >
            {[...new Set(options)].map((option) => (
              <option key={option}>{option}</option>
            ))}
          </select>
        </div>
      ))}
    </div>
  );
}
