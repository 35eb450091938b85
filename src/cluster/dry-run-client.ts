import { SetupError } from "../errors.js";
import { ApiClient, type ApiResponse, describeResponse, type Method, type RequestOptions } from "./api.js";

/** The only client that a user's cluster gets. It reads, and it asks what a write would do. */
export class DryRunClient extends ApiClient {
  override async request(method: Method, path: string, options: RequestOptions = {}): Promise<ApiResponse> {
    if (!isHarmless(method, path, options)) throw new Error(`Refused to send ${method} ${path}: it is not a dry run.`);
    const response = await super.request(method, path, options);
    // Neither says anything about a manifest. The API server's own errors are JSON; the proxy's are text.
    if (response.status === 401) {
      throw new SetupError(`The cluster does not accept the kubeconfig's credentials: ${describeResponse(response)}`);
    }
    if (response.status >= 500 && typeof response.body === "string") {
      throw new SetupError(`Cannot reach the cluster: ${response.body.trim() || describeResponse(response)}`);
    }
    return response;
  }
}

/** What follows a Pod's, Service's or Node's name can be `proxy` or `exec`, which know no dry run. */
const CONNECTS = /^\/api\/v1\/(?:namespaces\/[^/]+\/(?:pods|services)|nodes)\/[^/]+\/(?!status$)/;

function isHarmless(method: Method, path: string, { query, body }: RequestOptions): boolean {
  if (/[?#]/.test(path) || CONNECTS.test(decodeURIComponent(path))) return false;
  if (method === "GET") return true;
  // The server ignores the query of a delete that has a body.
  return query?.dryRun === "All" && (method !== "DELETE" || body === undefined);
}
