// Finds the line that causes a step. A deleted object has no line at the head, so this takes the nearest that is left.
import { posix } from "node:path";
import { lazy, memoize } from "../../collections.js";
import { type Origin, originAt } from "../../manifest/origin.js";
import { holdsObjects, isReadable } from "../../render/files.js";
import { KUSTOMIZATION_NAMES } from "../../render/kustomize/graph.js";
import { settingsFilesOf } from "../../render/renderers.js";
import type { Tree } from "../../run/context.js";
import { changedLinesOf, lineAtHead } from "../../source/changed-lines.js";
import type { SourceFile } from "../../source/file.js";
import { ancestorsOf, FolderIndex } from "../../source/folders.js";
import { pathSetOf } from "../../source/path-set.js";
import { changedPaths } from "../../source/revision.js";
import type { Manifest } from "../../units/unit.js";
import type { Both } from "../changes.js";
import type { Step } from "../step.js";

/** Names that say nothing about an object when they stand in a path. */
const COMMON_NAMES = new Set([".", "app", "apps", "base", "templates"]);

export class Causes {
  constructor(private readonly trees: Both<Tree>) {}

  /** `heirs` are the objects at the head that take the place of the step's own, as a renamed one does. */
  originOf(step: Step, heirs: readonly Manifest[]): Origin {
    const { object, change } = step;
    const declaration = change?.head?.declaration;
    if (change?.reinstalledFor && declaration) return declaration.trace(change.reinstalledFor.path);
    if (change?.head?.uninstalledAt) return change.head.uninstalledAt();
    const ofHeirs = heirs.map((heir) => heir.trace(fieldThatDiffers(object, heir))).flatMap(withItsValue);
    return (
      ofHeirs.find((origin) => this.isEdited(origin)) ??
      this.whereItWas(object) ??
      this.inEditedInput(step) ??
      this.inNewKustomization(step) ??
      ofHeirs[0] ??
      declaration?.trace(["kind"]) ??
      this.nearestLeft(step)
    );
  }

  private isEdited({ file, start }: Origin): boolean {
    return this.editedLinesOf(file).includes(file.positionAt(start).line);
  }

  private readonly editedLinesOf = memoize((file: SourceFile): number[] => {
    const before = this.trees.base.revision.files.get(file.path);
    return before === file || !isReadable(file)
      ? []
      : changedLinesOf(before && isReadable(before) ? before : undefined, file);
  });

  /** The files that both revisions have, with different contents. */
  private readonly editedFiles = lazy(() => {
    const { base, head } = this.trees;
    return [...changedPaths(base.revision, head.revision)].flatMap((path) => {
      const [before, after] = [base.revision.files.get(path), head.revision.files.get(path)];
      return before && after && isReadable(before) && isReadable(after) ? { path, before, after } : [];
    });
  });

  /** The place in the object's own file from which it was cut. */
  private whereItWas(object: Manifest): Origin | undefined {
    const { file, start } = object.trace(["metadata", "name"]);
    const edit = this.editedFiles().find(({ path }) => path === file.path);
    if (!edit) return undefined;
    const { line, isKept } = lineAtHead(edit.before, edit.after, file.positionAt(start).line);
    return isKept ? undefined : originOfLine(edit.after, line);
  }

  /** An edit to a file that decides what is deployed, such as a kustomization or a values file. */
  private inEditedInput({ object, inventory, change }: Step): Origin | undefined {
    const inputs = this.editedFiles().filter(({ path }) =>
      [inventory, change?.base].some((each) => each?.dependsOn(pathSetOf([path]))),
    );
    // Another manifest may mention the object too, but only a list of resources or a chart's values can drop it.
    const lists = inputs.filter(
      ({ path, before }) => isKustomization(path) || !holdsObjects(before) || path === inventory.declaration?.file,
    );
    const words = [object.name, ...object.file.split("/").reverse()].filter((word) => !COMMON_NAMES.has(word));
    // A lost line that names the object is the best sign, then one that names its file or a folder just above that.
    for (const word of words.slice(0, 4))
      for (const { before, after } of lists) {
        const lost = this.lostLinesOf(before)(after).find((line) =>
          before
            .lineText(line)
            .split(/[^\w.-]+/)
            .includes(word),
        );
        if (lost !== undefined) return originOfLine(after, lineAtHead(before, after, lost).line);
      }
    // If the object's own file is gone, that is the cause, and other edits are not.
    if (!this.trees.head.revision.files.has(object.file)) return undefined;
    const settings = settingsFilesOf(object.sourceRoot, this.trees.head.revision, this.trees.head.config);
    const edit =
      inputs.find(({ path }) => path === object.file) ??
      inputs.find(({ path }) => settings.includes(path) || path === inventory.declaration?.file) ??
      new FolderIndex(inputs, ({ path }) => path).nearest(object.file)[0] ??
      inputs[0];
    return edit && originOfLine(edit.after, this.editedLinesOf(edit.after)[0] ?? 1);
  }

  /** Flux deploys every file of a folder until that gets a kustomization, and from then on only what it lists. */
  private inNewKustomization({ object, change }: Step): Origin | undefined {
    const { base, head } = this.trees;
    if (!head.revision.files.has(object.file)) return undefined;
    const file = ancestorsOf(object.file)
      .flatMap((folder) => KUSTOMIZATION_NAMES.map((name) => posix.join(folder, name)))
      .filter((path) => !base.revision.files.has(path))
      .flatMap((path) => head.revision.files.get(path) ?? [])
      .find((each) => isReadable(each) && change?.head?.dependsOn(pathSetOf([each.path])));
    return file && originOfLine(file, 1);
  }

  private readonly lostLinesOf = memoize((before: SourceFile) =>
    memoize((after: SourceFile) => changedLinesOf(after, before)),
  );

  /** The root's own file or, if even that is gone, the object's line at the base. */
  private nearestLeft({ object, inventory }: Step): Origin {
    const { revision, config } = this.trees.head;
    const paths = [posix.join(inventory.folder, "Chart.yaml"), ...settingsFilesOf(inventory.folder, revision, config)];
    const file = paths.flatMap((path) => revision.files.get(path) ?? []).find(isReadable);
    return file ? originOfLine(file, 1) : object.trace(["kind"]);
  }
}

function isKustomization(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(posix.basename(path));
}

function fieldThatDiffers(object: Manifest, heir: Manifest): string[] {
  return ["metadata", object.name === heir.name && object.namespace !== heir.namespace ? "namespace" : "name"];
}

/** A template's line stays the same when only the value that it prints has changed. */
function withItsValue(origin: Origin): Origin[] {
  return origin.via ? [origin, origin.via.origin] : [origin];
}

/** The line is not quoted: it only stands next to the cause, and may belong to a Secret. */
function originOfLine(file: SourceFile, line: number): Origin {
  return originAt(file, file.offsetOfLine(line), true);
}
