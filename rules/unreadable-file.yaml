id: unreadable-file
summary: A YAML or JSON file could not be read, or is past a limit.
description: >
  The file may hold manifests, and was not checked: it is too large, too deeply nested, not readable, or a link that
  leads out of the repository. Everything else is still checked.
severity: warning

messages:
  unreadable: This file ${reason}, so it was not checked.
  tooManyFindings: This file has more faults than the limit of ${reason}, so its check ended in this object.

snippets:
  tooManyFindings: Correct the faults that are listed, and run again. If it holds no manifests, add it to `exclude` in `.ssa-lint.yaml`.

advice: If it holds no manifests, add it to `exclude` in `.ssa-lint.yaml`.

examples:
  wrong:
    - about: Aliases that expand to millions of values.
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
        b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
        c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
        d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
        e: [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
