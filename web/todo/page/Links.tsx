import { call, pageUrl, useHost, useSession } from "bothways";
import { useState } from "react";
import { failure, type Notify } from "../Notice";
import type { TaskPage } from "../types";
import { ImportDialog } from "./ImportDialog";

/** Browsers and servers can know one zone by two names, such as Asia/Calcutta and Asia/Kolkata. */
function canonical(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return timeZone;
  }
}

export function Links({ page, notify }: { page?: TaskPage; notify: Notify }) {
  const { user, accountUrl } = useSession();
  const { timeZone } = useHost();
  const [importing, setImporting] = useState(false);
  // The server refuses the export if someone else has signed in since, in another tab.
  const exportUrl = pageUrl(user ? `/export?user=${encodeURIComponent(user.id)}` : "/export");
  const travel = () =>
    call("set_time_zone", { time_zone: timeZone }).catch((error) => notify(failure(error)));
  return (
    <nav className="links" aria-label="Data and account">
      <a href={pageUrl("/bothways/views/todo-stats")}>Statistics</a>
      <button type="button" onClick={() => setImporting(true)}>
        Import
      </button>
      <a href={exportUrl} download>
        Export
      </a>
      {accountUrl && <a href={accountUrl}>Account{user && ` (${user.name})`}</a>}
      {page?.time_zone_set && canonical(page.time_zone) !== canonical(timeZone) && (
        <p>
          Dates follow {page.time_zone}.{" "}
          <button type="button" className="link" onClick={travel}>
            Use {timeZone}
          </button>
        </p>
      )}
      {importing && <ImportDialog close={() => setImporting(false)} />}
    </nav>
  );
}
