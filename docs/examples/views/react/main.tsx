import { useAction, useQuery, useSiteTool, useViewState } from "bothways";
import { createRoot } from "react-dom/client";

function Counter() {
  const count = useQuery("get_count");
  const countUp = useAction("count_up");
  const [step, setStep] = useViewState("step", 1);
  useSiteTool<{ step: number }>({
    name: "set_step",
    description: "Choose how much the button adds.",
    inputSchema: { properties: { step: { type: "integer", minimum: 1 } }, required: ["step"] },
    execute: (input) => setStep(input.step),
  });
  return (
    <>
      <output>{(countUp.error ?? count.error)?.message ?? count.data?.count}</output>
      <button type="button" onClick={() => countUp.run({ by: step })}>
        Count up by {step}
      </button>
    </>
  );
}

createRoot(document.querySelector("main") as HTMLElement).render(<Counter />);
