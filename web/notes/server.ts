// The editor's calls to the server, which must not wait for ever on one that hangs.
import { call, type Input, type Output, ToolError, type ToolName } from "bothways";

/** After this long the page says that it is offline, though the answer may still come. */
const SLOW = 5000;
/** Long enough to send the largest document over a poor connection. */
const GIVE_UP = 60_000;

export type Ask = <Name extends ToolName>(name: Name, args: Input<Name>) => Promise<Output<Name>>;

export const askingServer =
  (onSlow: () => void): Ask =>
  async (name, args) => {
    const signal = AbortSignal.timeout(GIVE_UP);
    const timer = setTimeout(onSlow, SLOW);
    try {
      return (await call<ToolName>(name, args as Input<ToolName>, { signal })) as Output<typeof name>;
    } catch (error) {
      throw signal.aborted ? new ToolError("timeout", "The server did not answer.") : error;
    } finally {
      clearTimeout(timer);
    }
  };
