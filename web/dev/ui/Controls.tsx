import type { McpUiDisplayMode, McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useId } from "react";

export interface Look {
  theme: McpUiTheme;
  /** In pixels, or "fill". */
  width: string;
  locale: string;
  displayMode: McpUiDisplayMode;
}

const CHOICES: [keyof Look, string, string[]][] = [
  ["theme", "Theme", ["light", "dark"]],
  ["width", "Width", ["fill", "320", "390", "480", "768"]],
  ["locale", "Locale", [navigator.language, "en-US", "en-GB", "de-DE", "es-ES", "fr-FR", "ja-JP", "ar-EG"]],
  ["displayMode", "Display", ["inline", "fullscreen", "pip"]],
];

interface Props {
  look: Look;
  onLook(changes: Partial<Look>): void;
  user: string;
  onUser(user: string): void;
}

export function Controls({ look, onLook, user, onUser }: Props) {
  const id = useId();
  return (
    <div className="controls">
      <div>
        <label htmlFor={`${id}-user`}>User</label>
        <input
          id={`${id}-user`}
          size={9}
          maxLength={64}
          defaultValue={user}
          placeholder="signed out"
          onBlur={(event) => onUser(event.currentTarget.value.trim())}
          onKeyDown={(event) => event.key === "Enter" && onUser(event.currentTarget.value.trim())}
        />
      </div>
      {CHOICES.map(([key, label, options]) => (
        <div key={key}>
          <label htmlFor={`${id}-${key}`}>{label}</label>
          <select
            id={`${id}-${key}`}
            value={look[key]}
            onChange={(event) => onLook({ [key]: event.currentTarget.value })}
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

export const widthOf = ({ width }: Look) => (width === "fill" ? undefined : Number(width));
