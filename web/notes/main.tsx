import "../ui/theme.css";
import { host, ignoreDoubleClicks } from "bothways";
import { createRoot } from "react-dom/client";
import { BASE } from "./address";
import { Library } from "./library";
import { type Look, offerOpenDocument } from "./open-document";
import { forgetPage, keepPage, keptPage, removeSentCopies, SIGN_OUTS } from "./shelf";
import { Workspace } from "./workspace";
import "./editor.css";
import "./text.css";

const root = createRoot(document.getElementById("bothways-notes") as HTMLElement);
const user = host.session.user?.id ?? "";
const library = new Library(user);
let left = false;
let onReady: (look: Look) => void;
const withdrawTool = offerOpenDocument(
  library,
  new Promise((resolve) => {
    onReady = resolve;
  }),
);

/** Take the documents off the screen for good: whoever is at the keyboard next has to load the page. */
function leave(heading: string, advice: string, action: string): void {
  left = true;
  library.stop();
  withdrawTool();
  document.title = "Notes";
  root.render(
    <main className="blank">
      <h1>{heading}</h1>
      <p className="muted">{advice}</p>
      <a href={location.pathname}>{action}</a>
    </main>,
  );
}

const signedOut = () =>
  leave(
    "You are signed out",
    "Typing that had not reached the server will be sent when you are back.",
    "Sign in",
  );

async function prepareForOffline(): Promise<void> {
  // Browsers offer service workers only over HTTPS and on localhost.
  const workers: ServiceWorkerContainer | undefined = navigator.serviceWorker;
  if (!workers || left) return;
  try {
    await workers.register(`${BASE}/worker.js`);
    await workers.ready;
    if (workers.controller && (await keptPage())) return;
    // The worker did not see this page arrive, or has dropped it during a sign-in.
    const response = await fetch(`${BASE}/`);
    if (!left) await keepPage(response);
  } catch (error) {
    console.warn("The editor may not load offline.", error);
  }
}

ignoreDoubleClicks();
host.subscribe(() => {
  if (!host.session.signedOut || left) return;
  signedOut();
  forgetPage();
});
new BroadcastChannel(SIGN_OUTS).onmessage = signedOut;
// Back, after signing out, could otherwise bring the page out of the browser's memory as it was.
addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

library.start().then(
  () => {
    if (left) return;
    root.render(<Workspace library={library} onReady={onReady} />);
    removeSentCopies(user);
    prepareForOffline();
    document.addEventListener("visibilitychange", () => document.hidden || prepareForOffline());
  },
  () =>
    leave(
      "Storage is blocked",
      "Notes saves your typing in this browser. Allow site data for it.",
      "Try again",
    ),
);
