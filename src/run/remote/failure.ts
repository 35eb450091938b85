// Tells a download that failed through no fault of the change, such as an outage, from a version that does not exist.
import { withoutCredentials } from "../../credentials.js";
import { RenderError } from "../../units/not-checked.js";
import { stepToAllow } from "./access.js";

/** How Node, git, ssh and Helm word a server that is out of reach, overloaded, or wants a login. */
const UNAVAILABLE =
  /\bE(?:CONN[A-Z]+|NOTFOUND|AI_AGAIN|TIMEDOUT|(?:HOST|NET)UNREACH)\b|time(?:d )?out|limit of \d+ seconds|other side closed|connection (?:refused|reset)|could not (?:resolve|connect)|failed to connect|no such host|proxy|certificate|toomanyrequests|unauthorized|forbidden|permission denied|credential not found|could not read username|(?:^|error: |status code |status: )(?:40[1378]|429|5\d\d)\b/i;

/** `cause` is what the server or the program said. An error with a remedy is not blamed on the change. */
export function downloadError(message: string, cause: string): RenderError {
  const withoutAddresses = cause.replace(/\S+:\/\/\S+/g, "");
  const remedy = UNAVAILABLE.test(withoutAddresses)
    ? "Check that this machine can reach the server and has any login that it needs, and run again."
    : undefined;
  return new RenderError(message, "failed", undefined, undefined, remedy);
}

/** An index or a redirect leads to `url`, which may not be fetched. */
export function outOfReach(message: string, url: string): RenderError {
  const address = withoutCredentials(url).replace(/\?.*/s, "");
  // A file's name changes with each version, so its folder is what is worth listing.
  const prefix = address.startsWith("oci://") ? address : address.replace(/(?<!\/)\/[^/]*$/, "");
  return new RenderError(
    message,
    "failed",
    undefined,
    undefined,
    `The download leads elsewhere. ${stepToAllow(prefix)}`,
  );
}
