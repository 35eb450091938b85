import { messageOf } from "../errors.js";
import { code, listOf } from "../words.js";
import { isDenied, RateLimited, statusOf, Unreachable } from "./api.js";

interface Feature {
  readonly name: string;
  readonly permission: string;
}

export const REVIEW: Feature = { name: "the review", permission: "pull-requests: write" };
export const CHECK: Feature = { name: "the check run", permission: "checks: write" };
export const THREADS: Feature = { name: "the resolving of threads", permission: "contents: write" };

/** Collects what went wrong while posting to GitHub. Such failures become warnings, and never change the result. */
export class PublishWarnings {
  readonly remarks: string[] = [];
  private readonly failures = new Set<string>();
  private readonly denied = new Set<Feature>();

  /** `isReadOnly` means that `permissions:` cannot give this token write access, as in a pull request from a fork. */
  constructor(private readonly isReadOnly: boolean) {}

  /** Resolves to whether the work was done. */
  async attempt(feature: Feature, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      const cause = causeOf(error);
      if (cause === undefined) this.denied.add(feature);
      else this.failures.add(`Could not complete ${feature.name}: ${cause}.`);
      return false;
    }
  }

  /** All missing permissions are reported in one warning. */
  get warnings(): string[] {
    const denied = [...this.denied];
    if (denied.length === 0) return [...this.failures];
    const names = listOf(denied.map(({ name }) => name));
    const permissions = listOf(denied.map(({ permission }) => code(permission)));
    const remedy = this.isReadOnly ? "A pull request from a fork gets a read-only token." : "Grant it in the workflow.";
    return [`Left out ${names}: the token lacks ${permissions}. ${remedy}`, ...this.failures];
  }

  get all(): string[] {
    return [...this.warnings, ...this.remarks];
  }
}

/** Describes a failure. Returns undefined if the cause is a missing permission. */
function causeOf(error: unknown): string | undefined {
  const message = messageOf(error);
  if (error instanceof RateLimited || error instanceof Unreachable) return message;
  if (/authenticate via a GitHub App/i.test(message)) return "it needs the workflow's token or an App's";
  // GraphQL reports a missing permission with the status 200, so check the message too.
  if (isDenied(error) || /not accessible by/i.test(message)) return undefined;
  return `${statusOf(error) ?? "error"} ${code(message)}`;
}
