// Helm has the same engine and functions as the Flux Operator, so it says what each template prints.
import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { toYaml } from "../../../src/render/go-template/functions.js";
import { parseTemplate } from "../../../src/render/go-template/parse.js";
import { runTemplate } from "../../../src/render/go-template/run.js";
import { createFolder } from "../../support/repo.js";

const VALUES = { name: "Web shop", count: 3, off: false, zones: ["b", "a"], map: { z: 1, a: { list: ["x", "5"] } } };

const TEMPLATES = [
  'a {{- .name }} {{ .count -}} \n b {{/* }} */}}{{ "}}" }} {{ `raw\\n` }} {{ .zones }} {{ .map }}',
  "{{ if .off }}a{{ else if .count }}b{{ else }}c{{ end }} {{ with .map.a }}{{ .list }}{{ $.name }}{{ end }}",
  "{{ range $key, $value := .map }}{{ $key }}{{ end }} {{ range list }}a{{ else }}none{{ end }}",
  '{{ $last := "" }}{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ else if gt . 3 }}{{ break }}{{ end }}{{ $last = . }}{{ . }}{{ end }}{{ $last }}',
  '{{ .name | lower | replace " " "-" | trunc 6 | quote }} {{ squote .count }} {{ title "a b-c" }} {{ upper .name | trunc -2 }}',
  '{{ get . "none" | default "x" }} {{ index .zones 1 }} {{ dig "a" "none" "d" .map }} {{ hasKey .map "z" }} {{ (.map).z }}',
  '{{ and .name .off }} {{ or .off "" "last" }} {{ not .off }} {{ ternary 1 2 .off }} {{ coalesce "" .off .name }} {{ empty .zones }}',
  '{{ add .count 1 2 }} {{ sub 1 .count }} {{ mul .count 2 }} {{ div 7 2 }} {{ max 1 .count }} {{ min 1 2 }} {{ int "12" | add1 }} {{ len .name }}',
  '{{ printf "%s-%d %q%%" .name 4 "a" }} {{ print "a" 1 2 "b" }} {{ cat "a" 1 }} {{ sortAlpha .zones | join "," }} {{ substr 1 3 .name }}',
  '{{ trimPrefix "We" .name }} {{ trimSuffix "op" .name }} {{ trim " a " }} {{ contains "b s" .name }} {{ hasPrefix "a" .name }} {{ hasSuffix "p" .name }}',
  '{{ b64enc .name }} {{ b64enc .name | b64dec }} {{ sha256sum .name }} {{ sha1sum .name }} {{ splitList " " .name | last }} {{ first .zones }}',
  '{{ has "a" .zones }} {{ concat .zones (append .zones 1) }} {{ dict "b" 1 "a" .zones | toJson }} {{ keys .map | sortAlpha }} {{ ne 1 2 }} {{ le "a" "b" }}',
  "{{ dict `b` .zones `a` .name | toYaml | nindent 2 }}",
];

test("templates print what Go prints", () => {
  const defined = TEMPLATES.map((text, index) => `{{ define "t${index}" }}${text}{{ end }}`).join("");
  const printed = TEMPLATES.map((_, index) => `(include "t${index}" .Values)`).join(" ");
  const chart = createFolder({
    "Chart.yaml": "{apiVersion: v2, name: judge, version: 1.0.0}",
    "values.yaml": JSON.stringify(VALUES),
    "templates/all.yaml": `${defined}printed: {{ list ${printed} | toJson }}`,
  });
  const output = execFileSync("helm", ["template", chart.root], { encoding: "utf8" });
  const functions = { toYaml: (value) => toYaml(value).trimEnd() };
  const ours = TEMPLATES.map((text) => {
    const environment = { dot: VALUES, functions, refusesMissingKeys: true, budget: { steps: 10_000 } };
    return runTemplate(parseTemplate(text, ["{{", "}}"]), environment).text;
  });
  expect(ours).toEqual(JSON.parse(output.slice(output.indexOf("printed: ") + "printed: ".length)));
});
