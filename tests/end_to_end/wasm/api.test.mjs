// The module's API, over t5-small with the pairs en-de and en-fr. $MODULE is its path.

import assert from "node:assert/strict";
import { readFile, stat } from "node:fs/promises";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

const { open, HeddleError } = await import(pathToFileURL(process.env.MODULE));
const wasm = pathToFileURL(process.env.MODULE.replace(/mjs$/, "wasm"));
const [door, doorInGerman] = ["The door is open.", "Die Tür ist geöffnet."];

const progress = [];
const translator = await open({ onProgress: (...counts) => progress.push(counts) });
const textOf = async (...call) => (await translator.translate(...call)).text;

async function assertRefused(call, code, message) {
  await assert.rejects(translator.translate(...call), (error) => {
    assert.ok(error instanceof HeddleError, error);
    assert.equal(error.code, code);
    assert.match(error.message, message);
    return true;
  });
  assert.equal(await textOf(door), doorInGerman);
}

test("loading reports its progress, up to the file's size", async () => {
  const { size } = await stat(wasm);
  assert.ok(progress.length > 10);
  assert.ok(progress.every(([loaded], index) => index === 0 || loaded > progress[index - 1][0]));
  assert.deepEqual(progress.at(-1), [size, size]);
});

test("a text gives a result, and a list gives a list", async () => {
  const result = await translator.translate(door);
  assert.deepEqual(result, { text: doorInGerman, score: result.score, warnings: [] });
  assert.ok(result.score < 0 && result.score > -1);
  const [first, empty, lines] = await translator.translate([door, "", `${door}\r\n\r\n${door}\n`]);
  assert.deepEqual(first, result);
  assert.equal(empty.text, "");
  assert.equal(lines.text, `${doorInGerman}\r\n\r\n${doorInGerman}\n`);
  assert.deepEqual(await translator.translate([]), []);
});

test("calls at once each get their own options", async () => {
  assert.deepEqual(translator.pairs, ["en-de", "en-fr"]);
  const calls = [{ pair: "en-fr" }, { beamSize: 1 }, { beamSize: 8, beamMargin: Infinity }];
  const texts = await Promise.all(calls.map((options) => textOf(door, options)));
  assert.deepEqual(texts, ["La porte est ouverte.", doorInGerman, doorInGerman]);
});

test("a call is not affected by what the caller changes afterwards", async () => {
  const bytes = Buffer.from(door);
  const options = { glossary: Buffer.from("door\tPforte\n") };
  const call = textOf(bytes, options);
  bytes.fill("x");
  options.glossary.write("door\tPortal\n");
  options.pair = "en-fr";
  assert.match(await call, /^Die Pforte/);
});

test("a document in UTF-16 keeps its encoding, and gives its text", async () => {
  const cue = (text) => `\uFEFF1\n00:00:01,000 --> 00:00:02,000\n${text}\n`;
  for (const order of [(bytes) => bytes, (bytes) => bytes.swap16()]) {
    const encode = (text) => order(Buffer.from(cue(text), "utf16le"));
    const { text, bytes } = await translator.translate(encode(door), { format: "srt" });
    assert.equal(text, cue(doorInGerman));
    assert.deepEqual(Buffer.from(bytes), encode(doorInGerman));
  }
});

test("a warning names its line", async () => {
  const call = [`\n${door}`, { raw: true, maxLength: 2 }];
  const [warning] = (await translator.translate(...call)).warnings;
  assert.deepEqual([warning.line, warning.code, warning.isError], [2, "cut-off", false]);
  await assertRefused([call[0], { ...call[1], failOn: "warning" }], "rejected", /^line 2/);
});

test("a document keeps its markup, and reports its progress", async () => {
  const counts = [];
  const options = { format: "html", onProgress: (...each) => counts.push(each) };
  const html = (text) => `<h1>${text}</h1><p class="x">${text}</p><code>${door}</code>`;
  assert.equal(await textOf(html(door), options), html(doorInGerman));
  assert.equal(counts.at(-1)[0], counts.at(-1)[1]);
});

test("a page that is a string is not held to the encoding that it declares", async () => {
  const html = (text) => `<meta charset="iso-8859-1"><title>½</title><p>${text}</p>`;
  assert.equal(await textOf(html(door), { format: "html" }), html(doorInGerman));
});

test("a glossary is text or bytes, and may change between calls", async () => {
  assert.match(await textOf(door, { glossary: "door\tPforte\n" }), /Pforte/);
  assert.match(await textOf(door, { glossary: "door\tPortal\n" }), /Portal/);
  assert.match(
    await textOf(door, { glossary: Buffer.from("\uFEFFdoor,Luke\r\n", "utf16le") }),
    /Luke/,
  );
  const glossary = { name: "terms.csv.gz", data: gzipSync("en,de\ndoor,Pforte\n") };
  assert.match(await textOf(door, { glossary }), /Pforte/);
  assert.equal(await textOf(door), doorInGerman);
});

test("a memory is a catalogue or a table, and the first of several wins", async () => {
  const po = `# A comment.\nmsgid "${door}"\nmsgstr "Es ist offen."\n`;
  const table = `${door}\tHerein!\n`;
  assert.equal(await textOf(door, { memory: po }), "Es ist offen.");
  const wide = Buffer.from(`\uFEFF${po}`, "utf16le");
  assert.equal(await textOf(door, { memory: wide }), "Es ist offen.");
  assert.equal(await textOf(door, { memory: [Buffer.from(table), po] }), "Herein!");
  const namesakes = [po, `msgid "Yes."\nmsgstr "Jawohl."\n`].map((data) => ({
    name: "de.po",
    data,
  }));
  assert.equal(await textOf(`${door}\nYes.`, { memory: namesakes }), "Es ist offen.\nJawohl.");
});

test("an error is an exception, and the translator goes on", async () => {
  await assertRefused([42], "invalid-argument", /must be a string/);
  await assertRefused([door, { beam_size: 1 }], "invalid-argument", /no option beam_size/);
  await assertRefused([door, { beamSize: 1.5 }], "invalid-argument", /beamSize/);
  await assertRefused([door, { beamSize: 1000 }], "invalid-argument", /1000/);
  await assertRefused([door, { pair: "en-ja" }], "invalid-argument", /en-ja/);
  await assertRefused([door, { format: "pdf" }], "invalid-argument", /pdf/);
  await assertRefused([door, { memory: "one column\n" }], "invalid-argument", /memory 1, line 1/);
  await assertRefused([Uint8Array.of(0x41, 0xff)], "rejected", /UTF-8/);
  await assertRefused(["<xliff><file>", { format: "xliff" }], "rejected", /line 1/);
  await assertRefused([Buffer.from("PK\x03\x04"), { format: "docx" }], "rejected", /zip/i);
});

test("a callback that throws ends its call", async () => {
  const mine = new Error("mine");
  const onProgress = () => {
    throw mine;
  };
  const call = translator.translate(`${door}\n\nIt is cold.\n`, { format: "markdown", onProgress });
  await assert.rejects(call, (error) => error === mine);
  assert.equal(await textOf(door), doorInGerman);
});

test("the translator survives running out of memory, and a trap", async (context) => {
  const { Memory } = WebAssembly;
  let memory;
  WebAssembly.Memory = class extends Memory {
    constructor({ initial }) {
      super({ initial, maximum: initial + 6000 });
      memory = this;
    }
  };
  const small = await open().finally(() => Object.assign(WebAssembly, { Memory }));
  const many = Array(64).fill(door);
  await assert.rejects(small.translate(many, { beamSize: 64 }), { code: "out-of-memory" });
  assert.equal((await small.translate(door)).text, doorInGerman);

  // This overwrites the whole heap, and the static data after the weights.
  const [layout] = (await readFile(wasm)).toString("latin1", 0, 2 ** 16).match(/{"codeBytes.*?}/);
  const { weightAddress, weightBytes } = JSON.parse(layout);
  new Uint8Array(memory.buffer).fill(0xff, weightAddress + weightBytes);
  await assert.rejects(small.translate(door), { code: "failed", message: /runtime stopped/ });

  context.mock.method(WebAssembly, "instantiate", () => Promise.reject(new RangeError("full")), {
    times: 1,
  });
  await assert.rejects(small.translate(door), { code: "failed", message: /did not start.*full/ });
  assert.equal((await small.translate(door)).text, doorInGerman);

  small.close();
  await assert.rejects(small.translate(door), { code: "closed" });
});

test("the file may be given as bytes or as a response", async () => {
  const bytes = await readFile(wasm);
  for (const source of [bytes, new Uint8Array(bytes).buffer, new Response(bytes)]) {
    const other = await open({ wasm: source, relaxed: false });
    assert.equal(other.isa, "simd128");
    assert.equal((await other.translate(door)).text, doorInGerman);
  }
});

test("a file that will not load is named, with the reason", async () => {
  const refuses = (source, message) =>
    assert.rejects(open({ wasm: source }), { code: "load-failed", message });
  await refuses("absent.wasm", /absent\.wasm: ENOENT/);
  await refuses("file://[", /file:\/\/\[: Invalid URL/);
  await refuses(new Response("", { status: 404 }), /404/);
  await refuses(new Response("<!doctype html><title>Not here</title>"), /not a model/);
  await refuses((await readFile(wasm)).subarray(0, -1), /breaks off/);
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(open(options), { name: "AbortError" });
});

test("a response that stalls holds back neither a signal nor an error", async () => {
  const stalled = (bytes) =>
    new Response(new ReadableStream({ start: (stream) => stream.enqueue(bytes) }));
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 50);
  const options = { wasm: stalled(new Uint8Array(4)), signal: controller.signal };
  await assert.rejects(open(options), { name: "AbortError" });
  await assert.rejects(open({ wasm: stalled(new Uint8Array(64)) }), { message: /not a model/ });
});
