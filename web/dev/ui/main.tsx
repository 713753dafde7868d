import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { defaultContext } from "../host/widget";
import { Chat } from "./Chat";
import { Controls, type Look } from "./Controls";
import { useConnection } from "./connection";
import { Log } from "./Log";
import { Text } from "./Result";
import { Site } from "./Site";
import { type Status, useStatus } from "./status";

function Host({ status, stopped }: { status: Status; stopped: boolean }) {
  const [user, setUser] = useState("first");
  const [look, setLook] = useState<Look>(() => {
    const { theme = "light", locale = "en-US" } = defaultContext();
    return { theme, locale, width: "fill", displayMode: "inline" };
  });
  const onLook = (changes: Partial<Look>) => setLook((old) => ({ ...old, ...changes }));
  const connection = useConnection(user, status.generation);
  useEffect(() => {
    document.documentElement.dataset.theme = look.theme;
    document.title = `${status.name} · bothways dev`;
  }, [look.theme, status.name]);

  return (
    <>
      <header>
        <div className="row">
          <h1>{status.name}</h1>
          <span className="muted" role="status">
            {status.busy ?? "bothways dev"}
          </span>
        </div>
        <Controls look={look} onLook={onLook} user={user} onUser={setUser} />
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
            <Chat key={connection.user} connection={connection} status={status} look={look} onLook={onLook} />
            {status.site && <Site {...status.site} connection={connection} look={look} />}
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
