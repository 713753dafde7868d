import type { ElicitResult } from "@modelcontextprotocol/client";
import { createRoot } from "react-dom/client";
import { SchemaForm } from "../../ui/SchemaForm";
import type { Question } from "./link";
import "./question.css";

type Words = [heading: string, yes: string, no: string];

function show({ message, requestedSchema }: Question, [heading, yes, no]: Words, signal?: AbortSignal) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = heading;
  const root = createRoot(dialog);
  return new Promise<ElicitResult>((resolve) => {
    dialog.onclose = () => resolve({ action: "cancel" });
    signal?.addEventListener("abort", () => resolve({ action: "cancel" }));
    root.render(
      <>
        <h2>{heading}</h2>
        <p>{message}</p>
        <SchemaForm
          schema={requestedSchema ?? { properties: {} }}
          onSubmit={(content) => resolve({ action: "accept", content } as ElicitResult)}
        >
          <button type="submit" className="primary">
            {yes}
          </button>
          <button type="button" onClick={() => resolve({ action: "decline" })}>
            {no}
          </button>
        </SchemaForm>
      </>,
    );
    dialog.showModal();
  }).finally(() => {
    dialog.close();
    root.unmount();
    dialog.remove();
  });
}

/** Put a server's question to the person, as a chat host does. */
export const ask = (question: Question) => show(question, ["The server asks", "Accept", "Decline"]);

let lastApproval: Promise<unknown> = Promise.resolve();

/** Ask the person whether a call may go on. One such question shows at a time. */
export function approve(message: string, signal: AbortSignal): Promise<boolean> {
  const approval = lastApproval.then(
    async () =>
      !signal.aborted &&
      (await show({ message }, ["Allow this call?", "Allow", "Deny"], signal)).action === "accept",
  );
  lastApproval = approval;
  return approval;
}
