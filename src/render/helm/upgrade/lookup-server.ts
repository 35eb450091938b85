// A read-only server on loopback, from which Helm's `lookup` reads the objects of an install.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { groupBy } from "../../../collections.js";
import { type Mapping, textAt } from "../../../manifest/value.js";
import { isNamespaced } from "./live-object.js";

/** An API version, and a kind in it unless only the version is known. */
export interface ServedType {
  readonly apiVersion: string;
  readonly kind?: string;
}

export interface ServerContents {
  /** Such as `1.34.0`. */
  readonly kubeVersion: string;
  /** What discovery lists, and so what Helm 4 gives the chart as `.Capabilities`. */
  readonly types: readonly ServedType[];
  /** `lookup` finds no object of these. A real server would make it fail if it lacked the API. */
  readonly unlistedTypes: readonly ServedType[];
  readonly objects: readonly Mapping[];
  /** Called when an object is asked for by name, and is not there. */
  readonly onMiss?: () => void;
}

const ALL_TYPES = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/** Serves the contents while `use` runs. The URL has a random path, so that no other process can read the Secrets. */
export async function withLookupServer<Result>(
  contents: ServerContents,
  use: (url: string) => Promise<Result>,
): Promise<Result> {
  const root = `/${randomUUID()}`;
  const server = createServer(({ method, url = "", headers }, response) => {
    const [path = ""] = url.split("?", 1);
    const isRead = method === "GET";
    // Without the discovery of all types at once, Helm asks for each API version, several times in a render.
    if (isRead && [`${root}/api`, `${root}/apis`].includes(path) && headers.accept?.includes(ALL_TYPES)) {
      const types = contents.types.filter(({ apiVersion }) => apiVersion.includes("/") === path.endsWith("s"));
      response.writeHead(200, { "content-type": ALL_TYPES }).end(JSON.stringify(discoveryOf(types, contents)));
      return;
    }
    const body = isRead && path.startsWith(`${root}/`) ? answerTo(path.slice(root.length), contents) : undefined;
    const [code, reason] = isRead ? [404, "NotFound"] : [405, "MethodNotAllowed"];
    response
      .writeHead(body ? 200 : code, { "content-type": "application/json" })
      .end(JSON.stringify(body ?? { apiVersion: "v1", kind: "Status", status: "Failure", code, reason }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}${root}`);
  } finally {
    server.close().closeAllConnections();
  }
}

const RESOURCE = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?)?$/;

function answerTo(path: string, contents: ServerContents): object | undefined {
  const { kubeVersion, types, objects, onMiss } = contents;
  const [major, minor] = kubeVersion.replace(/^v/, "").split(".");
  if (path === "/version") return { major, minor, gitVersion: kubeVersion.replace(/^v?/, "v") };
  if (path === "/api") return { kind: "APIVersions", versions: ["v1"] };
  if (path === "/apis") return { apiVersion: "v1", kind: "APIGroupList", groups: groupsOf(types) };

  const [, core, named, namespace, plural, name] = RESOURCE.exec(path) ?? [];
  const apiVersion = core ?? named;
  if (!apiVersion) return undefined;
  const kinds = kindsIn(apiVersion, contents);
  if (!plural) {
    const resources = [...kinds].map((kind) => ({
      kind,
      name: pluralOf(kind),
      namespaced: isNamespaced(apiVersion, kind),
      verbs: ["get", "list"],
    }));
    return { apiVersion: "v1", kind: "APIResourceList", groupVersion: apiVersion, resources };
  }
  const kind = [...kinds].find((candidate) => pluralOf(candidate) === plural);
  const items = objects.filter(
    (object) =>
      object.apiVersion === apiVersion &&
      object.kind === kind &&
      (!namespace || textAt(object, "metadata", "namespace") === namespace),
  );
  if (name) {
    const found = items.find((object) => textAt(object, "metadata", "name") === name);
    if (!found) onMiss?.();
    return found;
  }
  return kind ? { apiVersion, kind: `${kind}List`, metadata: { resourceVersion: "1" }, items } : undefined;
}

function kindsIn(apiVersion: string, { types, unlistedTypes }: ServerContents): Set<string> {
  return new Set([...types, ...unlistedTypes].flatMap((type) => (type.apiVersion === apiVersion && type.kind) || []));
}

function discoveryOf(types: readonly ServedType[], contents: ServerContents): object {
  const apiVersions = [...new Set(types.map(({ apiVersion }) => apiVersion))].flatMap((apiVersion) => {
    const [, group = "", version] = /^(?:([^/]+)\/([^/]+)|v1)$/.exec(apiVersion) ?? [];
    return group || apiVersion === "v1" ? { apiVersion, group, version: version ?? "v1" } : [];
  });
  const items = [...groupBy(apiVersions, ({ group }) => group)].map(([name, members]) => ({
    metadata: { name },
    versions: members.map(({ apiVersion, group, version }) => ({
      version,
      resources: [...kindsIn(apiVersion, contents)].map((kind) => ({
        resource: pluralOf(kind),
        responseKind: { group, version, kind },
        scope: isNamespaced(apiVersion, kind) ? "Namespaced" : "Cluster",
        verbs: ["get", "list"],
      })),
    })),
  }));
  return { apiVersion: "apidiscovery.k8s.io/v2", kind: "APIGroupDiscoveryList", items };
}

/** Helm takes the plural from discovery, so it need not be the real one. */
function pluralOf(kind: string): string {
  return `${kind.toLowerCase()}s`;
}

function groupsOf(types: readonly ServedType[]): object[] {
  const apiVersions = new Set(types.map(({ apiVersion }) => apiVersion).filter((text) => /^[^/]+\/[^/]+$/.test(text)));
  return [...groupBy(apiVersions, (apiVersion) => apiVersion.split("/")[0])].map(([name, members]) => {
    const versions = members.map((groupVersion) => ({ groupVersion, version: groupVersion.split("/")[1] }));
    return { name, versions, preferredVersion: versions[0] };
  });
}
