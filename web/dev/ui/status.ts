import { useEffect, useState } from "react";
import type { HostMode } from "../host/mode";

/** What `bothways dev` reports: see devkit/dev/status.py. */
export interface Status {
  name: string;
  sandbox: string;
  hosts: Record<string, HostMode>;
  /** The language model behind the chat box, if one is set. */
  model: string | null;
  /** The app's pages. Absent for a URL target. */
  site: { paths: string[] } | null;
  /** Changes whenever the tools, the views or the sign-in may have. */
  generation: string;
  busy: string | null;
  problems: Record<string, string>;
}

export function useStatus() {
  const [status, setStatus] = useState<Status>();
  const [stopped, setStopped] = useState(false);
  useEffect(() => {
    // The status lives as long as the page, so there is nothing to clean up.
    (function connect() {
      const socket = new WebSocket(`ws://${location.host}/status`);
      socket.onmessage = ({ data }) => {
        setStatus(JSON.parse(data));
        setStopped(false);
      };
      socket.onclose = () => {
        setStopped(true);
        setTimeout(connect, 1000);
      };
    })();
  }, []);
  return { status, stopped };
}
