// Decides whether a render's output may be kept. An untracked file often holds secrets, so nothing from one may be.
import type { SourceFile } from "../../source/file.js";
import type { Workspace } from "../../source/workspace.js";

/** The files that a render's input was made from. `undefined` stands for anything else that the run has read. */
export type Sources = readonly (SourceFile | undefined)[];

export class TrackedFiles {
  private hasOtherInput: boolean;

  constructor(
    private readonly workspace: Workspace,
    { readsInput }: { readsInput: boolean },
  ) {
    this.hasOtherInput = readsInput;
  }

  /** Call it before reading anything that is no file of the workspace, such as a download. */
  noteOtherInput(): void {
    this.hasOtherInput = true;
  }

  /**
   * A deployer's settings can come from any file by way of patches and variables, and so can a text that was made in the
   * run. Those count as tracked as long as all that the run has read is.
   */
  cover(sources: Sources): boolean {
    const { head, change, untracked } = this.workspace;
    if (sources.some((file) => file && untracked.has(file))) return false;
    const isInGit = (file: SourceFile | undefined): boolean =>
      file !== undefined && [head, change?.base].some((revision) => revision?.files.get(file.path) === file);
    return (
      sources.every(isInGit) || !(this.hasOtherInput || [...untracked].some(({ hasGivenContent }) => hasGivenContent))
    );
  }
}
