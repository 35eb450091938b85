// Notes what a run has finished, for its progress line and for the report if it is stopped.
import type { CheckResult, Judged } from "../check/check.js";
import type { Problem } from "../check/problem.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import type { BothRevisions, RenderObserver, SelectedJobs } from "../deployers/render-jobs.js";
import type { Plan } from "../plan/plan.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { RunContext, Tree } from "../run/context.js";
import { checkClock } from "../run/deadline.js";
import type { PairedObjects } from "../scope/affected-objects.js";
import type { Manifest } from "../units/unit.js";
import type { Verified } from "../verify/verify.js";

/** Each field is set when its stage ends. */
export class Milestones implements RenderObserver, Judged {
  run?: RunContext;
  listed?: BothRevisions<RevisionJobs>;
  selected?: BothRevisions<SelectedJobs>;
  /** By the job's id. */
  readonly results = { head: new Map<string, RenderResult>(), base: new Map<string, RenderResult>() };
  rendered?: BothRevisions<RenderResult>;
  /** The objects, with those from the search for chart values. */
  paired?: { readonly rendered: BothRevisions<RenderResult>; readonly objects: PairedObjects };
  readonly judged = new Map<Manifest, Problem[]>();
  checked?: CheckResult;
  plan?: Plan;
  /** With the answers that a dry run has had so far. */
  verified?: () => Verified;
  isVerified = false;
  isStopped = false;
  private renders = { done: 0, total: 0 };

  constructor(private readonly request: Pick<RunContext, "status"> & { readonly signal?: AbortSignal }) {}

  /** Throws if the time is up, so that no further step begins. */
  say(text: string): void {
    checkClock(this.request.signal);
    this.request.status?.(text);
  }

  /** For a step within a stage, which the report on a stopped run may repeat. */
  tell(text: string): void {
    if (!this.isStopped) this.say(text);
  }

  onListed(jobs: BothRevisions<RevisionJobs>): void {
    this.listed = jobs;
  }

  onSelected(jobs: BothRevisions<SelectedJobs>): void {
    this.selected = jobs;
    this.renders = { done: 0, total: jobs.head.jobs.length + (jobs.base?.jobs.length ?? 0) };
    this.sayRenders();
  }

  onRendered(job: RenderJob, result: RenderResult, { isHead }: Tree): void {
    this.results[isHead ? "head" : "base"].set(job.id, result);
    this.renders.done++;
    this.sayRenders();
  }

  get(manifest: Manifest): Problem[] | undefined {
    return this.judged.get(manifest);
  }

  set(manifest: Manifest, problems: Problem[]): void {
    this.judged.set(manifest, problems);
    this.say(`Checking objects: ${this.judged.size} of ${this.paired?.objects.candidates.length ?? 0}`);
  }

  private sayRenders(): void {
    const { done, total } = this.renders;
    this.say(`Rendering charts and kustomizations: ${done} of ${total}`);
  }
}
