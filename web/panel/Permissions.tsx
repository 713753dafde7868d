import { useState } from "react";
import { type Change, type State, visible } from "./api";

export function Permissions({ state, change }: { state: State; change: Change }) {
  const [origin, setOrigin] = useState("");
  const add = async (access: "allow" | "block") => {
    if (await change("site", { origin, access })) setOrigin("");
  };
  const forget = (label: string, what: object) => (
    <button
      type="button"
      className="quiet"
      aria-label={`Forget ${label}`}
      onClick={() => change("site", { ...what, access: "forget" })}
    >
      Forget
    </button>
  );

  return (
    <section aria-labelledby="permissions">
      <h2 id="permissions">Permissions</h2>
      {state.sites.length + state.grants.length ? (
        <ul className="card">
          {state.sites.map((site) => (
            <li key={site.origin}>
              <span>{site.origin}</span>
              <span className={`tag ${site.access}`}>{site.access === "allow" ? "allowed" : "blocked"}</span>
              {forget(site.origin, { origin: site.origin })}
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
      <div className="row">
        <input
          type="url"
          aria-label="A site’s origin"
          placeholder="https://example.com"
          value={origin}
          onInput={(event) => setOrigin(event.currentTarget.value)}
        />
        <button type="button" disabled={!origin} onClick={() => add("allow")}>
          Allow
        </button>
        <button type="button" disabled={!origin} onClick={() => add("block")}>
          Block
        </button>
      </div>
    </section>
  );
}
