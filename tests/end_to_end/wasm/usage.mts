// The types take what the docs show, and refuse mistakes. It is compiled beside a module.

import { HeddleError, open, type Translation } from "./ende.mjs";

const translator = await open({ onProgress: (loaded, total) => console.log(loaded / total) });
const one: Translation = await translator.translate("Hello.", { pair: "en-de", beamSize: 1 });
const all: Translation[] = await translator.translate([one.text, new Uint8Array()], {
  format: "markdown",
  glossary: "door\tTür",
  memory: [{ name: "de.po", data: new ArrayBuffer(0) }],
});
console.log(all[0].warnings[0].line.toFixed(), new HeddleError("closed", "").code);

// @ts-expect-error There is no such format.
await translator.translate("Hello.", { format: "pdf" });
// @ts-expect-error A list gives a list.
console.log((await translator.translate(["Hello."])).text);
