// Checked by tsc alone, against the declarations that the wheel ships. To write tools.gen.ts again:
//   bothways types tests.client.typed_app:app --out web/client/type-tests/tools.gen.ts
import {
  call,
  filesOf,
  type Output,
  type QueryName,
  type ResultFile,
  toFileArgument,
  useAction,
  useQuery,
  useSiteTool,
  useViewState,
  watch,
} from "bothways";
import { expectTypeOf } from "vitest";
import type { Cat, Dog, Priority, Task, Tree } from "./tools.gen";

export async function useTypedTools() {
  expectTypeOf<QueryName>().toEqualTypeOf<"list_tasks" | "get_tree" | "get-everything">();
  expectTypeOf(useQuery("list_tasks").data).toEqualTypeOf<{ result: Task[] } | undefined>();
  expectTypeOf(useQuery("get_tree", { root: "a" }).data?.children).toEqualTypeOf<Tree[] | undefined>();
  // @ts-expect-error: a write is no query
  useQuery("save_task", { task: { title: "a" } });
  // @ts-expect-error: a required argument is missing
  useQuery("get_tree");
  // @ts-expect-error: an unknown argument
  useQuery("list_tasks", { colour: "red" });
  // @ts-expect-error: an argument of the wrong type
  useQuery("list_tasks", { limit: "5" });
  // @ts-expect-error: this tool takes no arguments
  useQuery("get-everything", { any: 1 });
  // @ts-expect-error: views cannot call this tool
  useAction("for_models");

  call("attach", {
    receipts: [
      { name: "a.txt", text: "A" },
      { name: "b.png", base64: "" },
    ],
  });
  // @ts-expect-error: a file needs its content
  call("attach", { receipts: [{ name: "a.txt" }] });
  useQuery("list_tasks", { search: null }); // accepted, though not advertised
  const receipt = await toFileArgument(new Blob(["a"]), "a.txt");
  const attached = await call("attach", { receipts: [receipt] });
  expectTypeOf(filesOf(attached)).toEqualTypeOf<ResultFile[]>();
  // @ts-expect-error: the browser's own File must be read first
  call("attach", { receipts: [new File([], "a.txt")] });

  const save = useAction("save_task");
  expectTypeOf(useViewState("count", 0)[0]).toEqualTypeOf<number>();
  useSiteTool<{ n: number }>({
    name: "a",
    description: "A.",
    execute: ({ n }) => expectTypeOf(n).toBeNumber(),
  });
  // A field with a default may be left out of an argument, and is always in a result.
  expectTypeOf(await save.run({ task: { title: "a" } })).toEqualTypeOf<Task | undefined>();
  expectTypeOf(await call("get_tree", { root: "a" })).toEqualTypeOf<Tree>();
  watch("get_tree", { root: "a" }, ({ data }) => expectTypeOf(data).toEqualTypeOf<Tree | undefined>());
}

expectTypeOf<Priority>().toEqualTypeOf<"low" | 'say "high"'>();
expectTypeOf<Task>().toEqualTypeOf<{
  title: string;
  priority: Priority;
  due: string | null;
  "css-class": string;
}>();
expectTypeOf<Dog>().toEqualTypeOf<{ kind: "dog"; tricks: { [key: string]: number } }>();
expectTypeOf<Output<"get-everything">>().toEqualTypeOf<{
  pets: (Cat | Dog)[];
  pair: [string, number];
  anything: unknown;
  session: { minutes: number };
  tree: Tree;
}>();
