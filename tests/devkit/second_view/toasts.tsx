// A second view for a new project. It shares code with the first, and its libraries add styles at run time.
import * as Dialog from "@radix-ui/react-dialog";
import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { Toaster, toast } from "sonner";
import "bothways";
import "./theme.css";

const Items = lazy(async () => ({ default: (await import("./Items")).Items }));

createRoot(document.getElementById("root") as HTMLElement).render(
  <Dialog.Root onOpenChange={() => toast("Opened")}>
    <Toaster />
    <Dialog.Trigger>Open</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay style={{ position: "fixed", inset: 0 }}>
        <Dialog.Content aria-describedby={undefined}>
          <Dialog.Title>Items</Dialog.Title>
          <Suspense>
            <Items />
          </Suspense>
        </Dialog.Content>
      </Dialog.Overlay>
    </Dialog.Portal>
  </Dialog.Root>,
);
