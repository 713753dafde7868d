import { pageUrl, useHost, useQuery } from "bothways";
import { render } from "preact";
import "../ui/theme.css";
import "./stats.css";
import { formatDay, useNewDay } from "./dates";
import { Problem } from "./Problem";
import type { Stats } from "./types";

const LISTS_SHOWN = 5;

function Statistics() {
  const { data, error, refetch } = useQuery("get_todo_stats");
  const { surface } = useHost();
  useNewDay(data, refetch);
  return (
    <main>
      <header>
        <h1>Your tasks</h1>
        {surface === "page" && <a href={pageUrl("/")}>Back to the list</a>}
      </header>
      <Problem error={error} retry={refetch} />
      <dl aria-busy={!data && !error}>
        <Figure name="Open" count={data?.open_count} />
        <Figure name="For today" count={data?.today_count} />
        <Figure name="Overdue" count={data?.overdue_count} alarming />
        <Figure name="Completed" count={data?.completed_count} />
      </dl>
      {data?.total === 0 && <p className="muted">No tasks yet. Add one and your progress appears here.</p>}
      {data && data.total > 0 && (
        <div className="charts">
          <Week days={data.last_seven_days} />
          {data.lists.length > 0 && <Lists lists={data.lists} />}
        </div>
      )}
    </main>
  );
}

function Figure({ name, count, alarming }: { name: string; count?: number; alarming?: boolean }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd className={alarming && count ? "late" : undefined}>{count?.toLocaleString() ?? "–"}</dd>
    </div>
  );
}

function Week({ days }: { days: Stats["last_seven_days"] }) {
  const { locale } = useHost();
  const most = Math.max(1, ...days.map((day) => day.completed_count));
  return (
    <section>
      <h2>Completed in the last seven days</h2>
      <ol className="week">
        {days.map(({ date, completed_count: count }) => (
          <li key={date}>
            <time dateTime={date}>{formatDay(date, locale, { weekday: "short" })}</time>
            <i style={{ height: `${2 + (54 * count) / most}px` }} />
            <b>{count}</b>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Lists({ lists }: { lists: Stats["lists"] }) {
  const busiest = [...lists].sort((one, other) => other.open_count - one.open_count).slice(0, LISTS_SHOWN);
  return (
    <section>
      <h2>{lists.length > LISTS_SHOWN ? "Busiest lists" : "Lists"}</h2>
      <ul className="lists">
        {busiest.map(({ name, open_count: open, completed_count: done }) => (
          <li key={name}>
            <bdi>{name}</bdi>
            <progress aria-label={name} value={done} max={open + done} />
            <span>
              {done} of {open + done} done
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

render(<Statistics />, document.getElementById("root") as HTMLElement);
