import { useState } from "react";
import { type Change, type State, useArmed, visible } from "./api";

export function Permissions({ state, change }: { state: State; change: Change }) {
  const [origin, setOrigin] = useState("");
  const add = async (access: "allow" | "block") => {
    if (await change("site", { origin, access })) setOrigin((now) => (now === origin ? "" : now));
  };
  const armed = useArmed(JSON.stringify([state.sites, state.sessions, state.grants]));
  const forget = (label: string, what: object) => (
    <button
      type="button"
      className="quiet"
      aria-label={`Forget ${label}`}
      aria-disabled={!armed}
      // A row that is forgotten gives its place to the next, so a double click's second half must do nothing.
      onClick={(event) => armed && event.detail < 2 && change("site", { access: "forget", ...what })}
    >
      Forget
    </button>
  );

  return (
    <section aria-labelledby="permissions">
      <h2 id="permissions">Permissions</h2>
      {state.sites.length + state.sessions.length + state.grants.length ? (
        <ul className="card">
          {state.sites.map((site) => (
            <li key={site.origin}>
              <span>{site.origin}</span>
              <span className={`tag ${site.access}`}>{site.access === "allow" ? "allowed" : "blocked"}</span>
              {forget(site.origin, { origin: site.origin })}
            </li>
          ))}
          {state.sessions.map(({ origin, scope }) => (
            <li key={`session ${origin}`}>
              <span>
                {origin}{" "}
                <small className="muted">
                  {scope === "writes" ? "and its ordinary writes, " : ""}until the browser closes
                </small>
              </span>
              {forget(`${origin} until the browser closes`, { origin, access: "end_session" })}
            </li>
          ))}
          {state.grants.map(({ origin, tool, request }) => (
            <li key={`${origin} ${tool} ${request}`}>
              <span>
                <code>{visible(tool)}</code>{" "}
                <small className="muted">
                  on {origin}
                  {request && `, to send ${visible(request)}`}
                </small>
              </span>
              {forget(`${visible(tool)} on ${origin}`, { origin, tool })}
            </li>
          ))}
        </ul>
      ) : (
        <p className="empty">Nothing is remembered. Every site asks on first use.</p>
      )}
      <form
        className="row"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          add("allow");
        }}
      >
        <input
          type="url"
          aria-label="A site’s origin"
          placeholder="https://example.com"
          value={origin}
          onInput={(event) => setOrigin(event.currentTarget.value)}
        />
        <button type="submit" disabled={!origin}>
          Allow
        </button>
        <button type="button" disabled={!origin} onClick={() => add("block")}>
          Block
        </button>
      </form>
    </section>
  );
}
