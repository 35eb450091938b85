// Puts the report on examples/ into the README's one text block.
import { readFileSync, writeFileSync } from "node:fs";
import { lint } from "../src/lint.js";
import { formatText } from "../src/report/text.js";
import { codeBlock } from "../src/words.js";

const report = await lint({ cwd: process.cwd(), env: process.env, paths: ["examples"] });
const sample = codeBlock("text", formatText(report, { hasColour: false, width: 100 }));
const readme = readFileSync("README.md", "utf8").replace(/^```text\n.*?^```$/ms, () => sample);
writeFileSync("README.md", readme);
