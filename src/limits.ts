/**
 * Limits that protect a run from hostile input, as stated in docs/security.md. Each is far above what real repositories
 * need.
 */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  /** Lines, list items and map entries in one file. Memory use depends more on these than on bytes. */
  fileEntries: 750_000,
  /** YAML documents in one file. */
  documents: 10_000,
  documentBytes: 6 * 1024 * 1024,
  documentEntries: 150_000,
  snapshotBytes: 256 * 1024 * 1024,
  nesting: 200,
  /** Values that expanding YAML aliases may add to one file. */
  aliasedValues: 1_000_000,
  /** Values that expanding YAML aliases may add for each character of a document. */
  aliasGrowth: 100,
  /** Problems found in one file, counted separately for each unit that uses the file. */
  faults: 10_000,
  /** Causes read from the API server's rejection of one object. */
  causes: 100,
  /** Findings listed for one file. */
  findings: 1000,
  /** Bytes that may be parsed again to verify the fixes for one file. */
  fixBytes: 4 * 1024 * 1024,
  /** Extra renders that may be run to find out which fixes would break a patch. */
  fixTrials: 64,
  renderedBytes: 64 * 1024 * 1024,
  renderSeconds: 60,
  /** The memory of one Helm or Kustomize process. */
  renderMemoryBytes: 1536 * 1024 * 1024,
  /** The render cache on disk. */
  cacheBytes: 512 * 1024 * 1024,
  /** How much of Node's heap a run may fill. The rest is for garbage, and for the report on what was left out. */
  heapPercent: 60,
  /** Renders of one chart in search of values that reach its lines. */
  trials: 48,
  /** Such renders of all the charts of a run. Each chart gets an equal share, and at least four. */
  trialsOfRun: 600,
  /** Unchanged charts that are searched because they use a changed helper or subchart. */
  searchedDependents: 8,
  /** Renders of one chart to find the fewest values that show its faults. */
  shrinkTrials: 100,
  /** Actions followed through a chart's includes, to learn the conditions around its lines. */
  outlineSteps: 500_000,
  /** Steps that a CRD's defaults, patterns and rules may take for each value of a custom resource. */
  validationSteps: 300,
  /** Steps that the templates of one ResourceSet may take for all its inputs. Ten printed characters count as one. */
  templateSteps: 2_000_000,
  /** Extra renders of one chart to find the values that it demands. */
  demandRenders: 24,
  /** Values files beside one chart that are rendered although the change leaves them alone. */
  valuesFiles: 16,
  /** Parts of shell scripts and Makefiles that are read in search of deploy commands, over all files. */
  scriptSteps: 500_000,
  /** Times that one of helmfile's templates is evaluated, each with the files that the last time asked for. */
  helmfileRounds: 16,
  /** Failing templates among those of helmfile that are evaluated together. Each costs one more run of Helm. */
  helmfileFailures: 64,
  /** States that one helmfile loads for one environment, through `bases` and `helmfiles`. */
  helmfileStates: 1000,
} as const;
