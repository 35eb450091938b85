// A server's words quote the manifest, so the readers of those words get hostile input too.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatPath, locateField, pathOf } from "../../../src/kubernetes/field-path.js";
import { ownershipOf } from "../../../src/kubernetes/managed-fields.js";
import { LIMITS } from "../../../src/limits.js";
import { valueAt } from "../../../src/manifest/value.js";
import { manifestOf } from "../../../src/units/unit.js";
import { classifyRejection } from "../../../src/verify/dry-run/classify-rejection.js";
import { conflictsIn, statusCausesIn } from "../../../src/verify/dry-run/status-causes.js";

const RUNS = { seed: 4, numRuns: 500 };

const textOf = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((list) => list.join(""));
const awkward = textOf("a", "b", ".", "[", "]", "=", '"', ",", "\\", "0", " ", "é", "__proto__", "constructor");
const step = fc.oneof(
  awkward.filter(Boolean),
  fc.nat(2),
  fc.record({ key: fc.record({ name: awkward, port: fc.nat() }) }),
  fc.record({ member: awkward }),
);
const field = fc.array(step, { maxLength: 5 }).map((steps) => ["spec", ...steps]);
const json = fc.jsonValue({ maxDepth: 3 });

/** The least object that has the field. */
function objectWith([first, ...rest]) {
  if (first === undefined) return {};
  const child = objectWith(rest);
  if (typeof first === "string") return Object.fromEntries([[first, child]]);
  if (typeof first === "number") return [...Array(first).fill(null), child];
  return "member" in first
    ? ["other", first.member]
    : [
        { name: "other", port: -1 },
        { ...child, ...first.key },
      ];
}

/** Nothing lies below a member of a set, and a keyed item is a map. */
const possibleField = field.filter((steps) =>
  steps.every((now, index) => {
    const next = steps[index + 1];
    return next === undefined || typeof now !== "object" || ("key" in now && typeof next === "string");
  }),
);

test("a formatted field path is found again", () => {
  fc.assert(
    fc.property(possibleField, (steps) => {
      const root = objectWith(steps);
      expect(locateField(root, formatPath(steps))).toEqual({ path: pathOf(root, steps), isWhole: true });
    }),
    RUNS,
  );
});

test("a field in managedFields is read back", () => {
  const labelOf = (now) => {
    if (typeof now !== "object") return `${typeof now === "string" ? "f" : "i"}:${now}`;
    return "key" in now ? `k:${JSON.stringify(now.key)}` : `v:${JSON.stringify(now.member)}`;
  };
  fc.assert(
    fc.property(field, (steps) => {
      const fieldsV1 = steps.reduceRight((child, now) => ({ [labelOf(now)]: child }), {});
      expect(ownershipOf({ metadata: { managedFields: [{ fieldsV1 }] } })[0].fields).toEqual([steps]);
    }),
    RUNS,
  );
});

test("any managedFields give fields that can be formatted and looked up", () => {
  const label = fc.tuple(fc.constantFrom("f:", "k:", "v:", "i:", ".", ""), fc.oneof(awkward, fc.json({ maxDepth: 1 })));
  const trie = (child) =>
    fc.dictionary(
      label.map((parts) => parts.join("")),
      child,
      { maxKeys: 3 },
    );
  fc.assert(
    fc.property(fc.oneof(json, trie(trie(json))), json, (fieldsV1, root) => {
      for (const steps of ownershipOf({ metadata: { managedFields: [{ fieldsV1 }] } })[0].fields) {
        expect(formatPath(steps)).toMatch(/^(?:[.[]|$)/);
        expect(pathOf(root, steps)).toHaveLength(steps.length);
      }
    }),
    RUNS,
  );
});

const PHRASES = [
  "failed to create typed patch object (a/b; v1, Kind=Secret): ",
  "errors:\n",
  "\n",
  ".data.a: ",
  "expected ",
  "duplicate entries for key [name=",
  "Invalid value: ",
  "strict decoding error: unknown field ",
  "illegal base64 data",
  "quantities must match",
  "cannot unmarshal number into Go struct field A.spec of type ",
  "conflict with ",
  '"',
  "]",
];

const responseOf = (text) =>
  fc.record({
    status: fc.constantFrom(400, 409, 422, 500),
    body: fc.oneof(
      json,
      text,
      fc.record({ message: text }),
      fc
        .array(
          fc.record({
            reason: fc.constantFrom("FieldManagerConflict", ""),
            field: field.map(formatPath),
            message: text,
          }),
        )
        .map((causes) => ({ details: { causes } })),
    ),
  });

const asManifest = (body) => manifestOf(body, { applySettings: {}, unit: { type: "stream", namespace: "default" } });

test("any rejection gives at least one cause, on a field that the object has", () => {
  const response = responseOf(textOf(...PHRASES, "a", "spec", "[0]", "."));
  fc.assert(
    fc.property(response, fc.oneof(possibleField.map(objectWith), fc.record({ spec: json })), (answer, body) => {
      const faults = statusCausesIn(answer, body);
      expect(faults).not.toHaveLength(0);
      for (const { path } of [...faults, ...conflictsIn(answer, asManifest(body))])
        expect(valueAt(body, path)).toBeDefined();
    }),
    RUNS,
  );
});

test("a rejection with very many causes is cut at one place, whatever their order", () => {
  const causes = Array.from({ length: 2 * LIMITS.causes }, (_, index) => ({ field: `data.k${index}`, message: "no" }));
  const read = (list) => statusCausesIn({ status: 422, body: { details: { causes: list } } }, { data: {} });
  expect(read(causes)).toHaveLength(LIMITS.causes);
  expect(read(causes.toReversed())).toEqual(read(causes));
});

test("whatever a server says about a Secret, no reason holds its value", () => {
  const manifest = asManifest({ apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, data: { a: "hunter2" } });
  fc.assert(
    fc.property(responseOf(textOf(...PHRASES, "hunter2", '"hunter2"', "already allocated")), (answer) => {
      const told = classifyRejection(statusCausesIn(answer, manifest.body), manifest, {
        isThrowaway: true,
        wasAccepted: false,
      });
      expect(told.map(({ reason }) => reason).join()).not.toContain("hunter2");
    }),
    RUNS,
  );
});

test("a path built to make a parser backtrack is read to its end", () => {
  const root = { spec: [{ a: "b" }] };
  for (const unit of ["a=", "=", 'a="', "a=b,"])
    expect(locateField(root, `.spec[${unit.repeat(200)}"`)).toEqual({ path: ["spec"], isWhole: false });
});
