import { useRef, useState } from "react";
import type { Json } from "../host/link";
import { pretty, Text } from "./Result";
import { type Described, ToolPicker } from "./ToolPicker";

interface Props {
  label: string;
  action: string;
  tools: Described[];
  call(name: string, input: Json): Promise<Json>;
}

/** Run the tools that a page or a widget has registered, as a browser's agent would. */
export function SiteTools({ label, action, tools, call }: Props) {
  const latest = useRef(0);
  const [result, setResult] = useState<Json | "pending">();

  async function run({ name }: Described, input: Json) {
    const mine = ++latest.current;
    setResult("pending");
    const outcome = await call(name, input).catch(({ message }) => ({ error: { message } }));
    if (mine === latest.current) setResult(outcome);
  }

  return (
    <>
      <ToolPicker label={label} action={action} tools={tools} onCall={run} />
      <div role="status">
        {result === "pending"
          ? "Running…"
          : result && <Text failed={"error" in Object(result)}>{pretty(result)}</Text>}
      </div>
    </>
  );
}
