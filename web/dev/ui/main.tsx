import { useEffect } from "react";
import { createRoot } from "react-dom/client";
import { Chat } from "./Chat";
import { Controls } from "./Controls";
import { useConnection } from "./connection";
import { Log } from "./Log";
import { Text } from "./Result";
import { Site } from "./Site";
import { type Status, useStatus } from "./status";
import { useSwitches } from "./switches";

function Host({ status, stopped }: { status: Status; stopped: boolean }) {
  const [switches, onSwitch] = useSwitches(status);
  const connection = useConnection(switches.user, status.generation);
  const origin = connection?.link.siteOrigin;
  useEffect(() => {
    document.documentElement.dataset.theme = switches.theme;
    document.title = `${status.name} · bothways dev`;
  }, [switches.theme, status.name]);

  return (
    <>
      <header>
        <div className="row">
          <h1>{status.name}</h1>
          <span className="muted" role="status">
            {status.busy ?? "bothways dev"}
          </span>
        </div>
        <Controls status={status} switches={switches} onSwitch={onSwitch} />
      </header>
      <main className={status.site ? "with-site" : undefined}>
        <div className="problems" role="alert">
          {stopped && (
            <p className="error">bothways dev has stopped. Start it again, and this page carries on.</p>
          )}
          {Object.entries(status.problems).map(([source, problem]) => (
            <Text key={source} failed>
              {problem}
            </Text>
          ))}
        </div>
        {connection ? (
          <>
            <Chat
              key={connection.user}
              connection={connection}
              status={status}
              switches={switches}
              onSwitch={onSwitch}
            />
            {status.site && origin && (
              <Site {...status.site} origin={origin} connection={connection} switches={switches} />
            )}
          </>
        ) : (
          <p className="empty">Connecting…</p>
        )}
        <Log />
      </main>
    </>
  );
}

function Root() {
  const { status, stopped } = useStatus();
  if (status) return <Host status={status} stopped={stopped} />;
  return (
    <main className="narrow">
      <h1>{stopped ? "bothways dev has stopped" : "Connecting…"}</h1>
    </main>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(<Root />);
