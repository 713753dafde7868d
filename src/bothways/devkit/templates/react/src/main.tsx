import { createRoot } from "react-dom/client";
import { Items } from "./Items";
import "./theme.css";
import "./style.css";

createRoot(document.getElementById("root") as HTMLElement).render(<Items />);
