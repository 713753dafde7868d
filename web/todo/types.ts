import type { Tools } from "bothways";

export type Page = Tools["list_todos"]["output"];
export type Task = Page["tasks"][number];
export type Filters = Omit<Tools["list_todos"]["input"], "cursor" | "limit">;
export type Stats = Tools["get_todo_stats"]["output"];
export type Fields = Required<Pick<Task, "title" | "notes" | "list" | "priority" | "due">>;
