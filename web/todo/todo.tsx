import { ignoreDoubleClicks } from "bothways";
import { createRoot } from "react-dom/client";
import "../ui/theme.css";
import "./todo.css";
import { App } from "./App";

ignoreDoubleClicks();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
