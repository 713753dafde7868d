import type { Tools } from "bothways";
import type { NewTask } from "./tools.gen";

export type { ImportResult, Invite, ListCount, Stats, Task, TaskPage } from "./tools.gen";
export type Filters = Omit<Tools["list_todos"]["input"], "cursor" | "limit">;
export type Fields = Required<NewTask>;
