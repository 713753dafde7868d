import { type ToolError, useSession } from "bothways";
import "./problem.css";

/** Why the data is missing or stale, and the way back. */
export function Problem({ error, retry }: { error?: ToolError; retry: () => void }) {
  const { signedOut, loginUrl } = useSession();
  if (!error && !signedOut) return null;
  return (
    <p className="error problem" role="alert">
      <span>{signedOut ? "You are signed out." : error?.displayMessage}</span>
      {signedOut && loginUrl ? (
        <a href={loginUrl}>Sign in</a>
      ) : (
        <button type="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </p>
  );
}
