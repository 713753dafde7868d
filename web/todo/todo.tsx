import { ignoreDoubleClicks } from "bothways";
import { render } from "preact";
import "../ui/theme.css";
import "./todo.css";
import { App } from "./App";

ignoreDoubleClicks();
render(<App />, document.getElementById("root") as HTMLElement);
