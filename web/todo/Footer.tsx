import { call, useHost, useSession } from "bothways";
import { failure, type Notify } from "./Notice";
import type { TaskPage } from "./types";

/** Browsers and servers can know one zone by two names, such as Asia/Calcutta and Asia/Kolkata. */
function canonical(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return timeZone;
  }
}

export function Footer({ page, notify }: { page?: TaskPage; notify: Notify }) {
  const { user, accountUrl } = useSession();
  const { timeZone } = useHost();
  const travel = () =>
    call("set_time_zone", { time_zone: timeZone }).catch((error) => notify(failure(error)));
  return (
    <footer>
      {page?.time_zone_set && canonical(page.time_zone) !== canonical(timeZone) && (
        <p>
          Dates follow {page.time_zone}.{" "}
          <button type="button" className="link" onClick={travel}>
            Use {timeZone}
          </button>
        </p>
      )}
      <a href="/bothways/views/todo-stats">Statistics</a>
      <a href="/export" download>
        Export
      </a>
      {accountUrl && <a href={accountUrl}>Account{user && ` (${user.name})`}</a>}
    </footer>
  );
}
