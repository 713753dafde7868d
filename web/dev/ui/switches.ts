// The header's switches live in the tab's address, so that a reload keeps them and each tab has its own.
import type { McpUiDisplayMode, McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useState } from "react";
import { browserTheme } from "../host/mode";
import type { Status } from "./status";

export interface Switches {
  user: string;
  host: string;
  theme: McpUiTheme;
  /** In pixels, or "fill". */
  width: string;
  locale: string;
  displayMode: McpUiDisplayMode;
}

/** Each switch's label and choices. */
export const choicesOf = ({ hosts }: Status): [keyof Switches, string, string[]][] => [
  ["host", "Host", Object.keys(hosts)],
  ["theme", "Theme", ["light", "dark"]],
  ["width", "Width", ["fill", "320", "390", "480", "768"]],
  ["locale", "Locale", [navigator.language, "en-US", "en-GB", "de-DE", "es-ES", "fr-FR", "ja-JP", "ar-EG"]],
  ["displayMode", "Display", ["inline", "fullscreen", "pip"]],
];

const DEFAULTS: Switches = {
  user: "first",
  host: "standard",
  theme: browserTheme(),
  width: "fill",
  locale: navigator.language,
  displayMode: "inline",
};

function fromAddress(status: Status): Switches {
  const query = new URLSearchParams(location.search);
  const chosen = choicesOf(status).filter(([key, , options]) => options.includes(query.get(key) ?? ""));
  return {
    ...DEFAULTS,
    ...Object.fromEntries(chosen.map(([key]) => [key, query.get(key)])),
    user: query.get("user") ?? DEFAULTS.user,
  };
}

export function useSwitches(status: Status) {
  const [switches, setSwitches] = useState(() => fromAddress(status));
  useEffect(() => {
    const changed = Object.entries(switches).filter(
      ([key, value]) => value !== DEFAULTS[key as keyof Switches],
    );
    history.replaceState(null, "", changed.length ? `?${new URLSearchParams(changed)}` : "/");
  }, [switches]);
  return [switches, (changes: Partial<Switches>) => setSwitches((old) => ({ ...old, ...changes }))] as const;
}

export const widthOf = ({ width }: Switches) => (width === "fill" ? undefined : Number(width));
