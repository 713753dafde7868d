import type { ElicitResult } from "@modelcontextprotocol/client";
import { createRoot } from "react-dom/client";
import type { Question } from "./link";
import { SchemaForm } from "./SchemaForm";

/** Put a server's question to the person, as a chat host does. */
export function ask({ message, requestedSchema = {} }: Question): Promise<ElicitResult> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = "The server asks";
  const root = createRoot(dialog);
  return new Promise<ElicitResult>((resolve) => {
    dialog.onclose = () => resolve({ action: "cancel" });
    root.render(
      <>
        <h2>The server asks</h2>
        <p>{message}</p>
        <SchemaForm
          schema={requestedSchema}
          onSubmit={(content) => resolve({ action: "accept", content } as ElicitResult)}
        >
          <button type="submit" className="primary">
            Accept
          </button>
          <button type="button" onClick={() => resolve({ action: "decline" })}>
            Decline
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
