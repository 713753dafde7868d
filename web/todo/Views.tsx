import type { Filters, Stats } from "./types";

/** Which tasks are shown, apart from the search. */
export type View = Omit<Filters, "search">;

/** A view in one spelling: no defaults, and no status where the due filter implies it. */
export function tidy({ status, due, list, priority }: View): View {
  const dated = due && due !== "any";
  return {
    ...(dated ? { due } : status && status !== "all" && { status }),
    ...(typeof list === "string" && { list }),
    ...(priority && { priority }),
  };
}

export function viewName({ status, due, list, priority }: View): string {
  const words = [due ?? status, priority && `${priority} priority`].filter(Boolean).join(", ");
  const parts = [list === "" ? "No list" : list, words.charAt(0).toUpperCase() + words.slice(1)];
  return parts.filter(Boolean).join(" · ") || "All";
}

const same = (one: View, other: View) =>
  JSON.stringify(one).toLowerCase() === JSON.stringify(other).toLowerCase();

export function Views({ view, stats, choose }: { view: View; stats?: Stats; choose: (view: View) => void }) {
  const choices: [View, number?][] = [
    [{}, stats?.open_count],
    [{ due: "today" }, stats?.today_count],
    [{ due: "upcoming" }, stats?.upcoming_count],
    [{ status: "completed" }, stats?.completed_count],
    ...(stats?.lists ?? []).map(({ name, open_count }): [View, number] => [{ list: name }, open_count]),
  ];
  // An agent can ask for any mix of filters, and a list can be emptied while it is shown.
  if (!choices.some(([each]) => same(each, view))) choices.push([view]);
  return (
    <nav aria-label="Views">
      {choices.map(([each, count]) => (
        <button
          key={JSON.stringify(each)}
          type="button"
          className="quiet"
          aria-current={same(each, view)}
          onClick={() => choose(each)}
        >
          <bdi>{viewName(each)}</bdi> {count ? <span className="count">{count}</span> : null}
        </button>
      ))}
    </nav>
  );
}
