import type { Schema } from "../../kubernetes/schema.js";
import type { Manifest } from "../../units/unit.js";
import type { ObjectRecord } from "./record.js";

/** An object that the snapshot holds, with its manifest at the head and at the base. */
export interface LiveObject {
  readonly manifest: Manifest;
  readonly before: Manifest | undefined;
  readonly record: ObjectRecord;
  readonly identity: string;
  readonly schema: Schema | undefined;
}
