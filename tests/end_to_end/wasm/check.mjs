// Usage: node check.mjs FOLDER
//
// Runs the modules that heddle-make-checks wrote there. In those, `translate` takes what the
// reference expects, and gives a line for each instruction set that this engine runs.

import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
for (const file of (await readdir(folder)).filter((name) => name.endsWith(".cbor"))) {
  const name = basename(file, ".cbor");
  const { open } = await import(pathToFileURL(join(folder, `${name}.mjs`)));
  const { text } = await (await open()).translate(await readFile(join(folder, file)));
  process.stdout.write(text.replaceAll(/^on /gm, `${name} on `));
}
