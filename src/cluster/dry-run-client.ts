import { SetupError } from "../errors.js";
import { ApiClient, type ApiResponse, describeResponse, type Method, type RequestOptions } from "./api.js";

/** The client for a user's own cluster. It sends only reads and dry-run writes, and throws on anything else. */
export class DryRunClient extends ApiClient {
  override async request(method: Method, path: string, options: RequestOptions = {}): Promise<ApiResponse> {
    if (!isHarmless(method, path, options)) throw new Error(`Refused to send ${method} ${path}: it is not a dry run.`);
    const response = await super.request(method, path, options);
    // A failed login or connection says nothing about a manifest, so it ends the run. A text body marks an error from
    // `kubectl proxy`, because the API server answers in JSON.
    if (response.status === 401) {
      throw new SetupError(`The cluster does not accept the kubeconfig's credentials: ${describeResponse(response)}`);
    }
    if (response.status >= 500 && typeof response.body === "string") {
      throw new SetupError(`Cannot reach the cluster: ${response.body.trim() || describeResponse(response)}`);
    }
    return response;
  }
}

/**
 * Matches the subresources of a Pod, Service or Node, other than `status`. Some, such as `proxy` and `exec`, ignore
 * `dryRun`.
 */
const CONNECTS = /^\/api\/v1\/(?:namespaces\/[^/]+\/(?:pods|services)|nodes)\/[^/]+\/(?!status$)/;

function isHarmless(method: Method, path: string, { query, body }: RequestOptions): boolean {
  if (/[?#]/.test(path) || CONNECTS.test(decodeURIComponent(path))) return false;
  if (method === "GET") return true;
  // The server ignores `dryRun` in the query if a DELETE has a body.
  return query?.dryRun === "All" && (method !== "DELETE" || body === undefined);
}
