// Usage: node translate.mjs MODULE [OPTIONS-OF-OPEN [OPTIONS-OF-TRANSLATE]]
//
// Translates all of standard input, as a translator does. The options are JSON. The last line on
// standard error is JSON too, with what a benchmark wants to know.

import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [path, openOptions = "{}", translateOptions = "{}"] = process.argv.slice(2);
const { open } = await import(pathToFileURL(path));
const input = await buffer(process.stdin);

const translator = await open(JSON.parse(openOptions));
const options = { failOn: "never", ...JSON.parse(translateOptions) };
const { bytes, warnings } = await translator.translate(input, options);

process.stdout.write(bytes);
for (const { line, message } of warnings) console.error(`line ${line}: ${message}`);
console.error(JSON.stringify({ isa: translator.isa, memory: translator.memoryBytes }));
process.exitCode = warnings.some((warning) => warning.isError) ? 1 : 0;
