import type { ToolError } from "bothways";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { Icon } from "../Icon";

interface Props {
  title: string;
  error?: ToolError | string;
  /** While it is true the dialog stays open, so that the outcome is seen. */
  busy?: boolean;
  close: () => void;
  children: ReactNode;
}

export function Dialog({ title, error, busy, close, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector("input")?.focus();
    return () => element?.close(); // which gives the focus back
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onCancel={(event) => busy && event.preventDefault()}
      onClose={close}
    >
      <div className="line">
        <h2>{title}</h2>
        <button type="button" className="quiet icon" aria-label="Close" disabled={busy} onClick={close}>
          <Icon name="close" />
        </button>
      </div>
      {children}
      {error && (
        <p className="error" role="alert">
          {typeof error === "string" ? error : error.displayMessage}
        </p>
      )}
    </dialog>
  );
}
