// A model compiled by heddle, for Node and for browsers. This file is generated.
//
//   import { open } from "./@SCRIPT@";
//   const translator = await open();
//   const { text, warnings } = await translator.translate("The door is open.");

/** @import * as Api from "./module.d.mts" */

export class HeddleError extends Error {
  /** @param {Api.ErrorCode} code @param {string} message @param {{cause?: unknown}} [options] */
  constructor(code, message, options) {
    super(message, options);
    this.name = "HeddleError";
    this.code = code;
  }
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {unknown} cause */
const reasonOf = (cause) => (cause instanceof Error ? cause.message : cause);

// ---- What the engine can run. ----

const preamble = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** A module that exports `f`, a function with this code that returns an i32. @param {number[]} code */
function moduleOf(code) {
  const types = [1, 5, 1, 0x60, 0, 1, 0x7f];
  const functions = [3, 2, 1, 0];
  const exports = [7, 5, 1, 1, 0x66, 0, 0];
  const bodies = [10, code.length + 4, 1, code.length + 2, 0, ...code, 0x0b];
  return Uint8Array.of(...preamble, ...types, ...functions, ...exports, ...bodies);
}

/** i32.const, i8x16.splat. @param {number} byte From -64 to 63. */
const splat = (byte) => [0x41, byte & 0x7f, 0xfd, 0x0f];
const firstLane = [0xfd, 0x1b, 0];
const relaxedDot = [0xfd, 0x93, 0x02];

function checkEngine() {
  const tryCatchAll = [0x06, 0x40, 0x19, 0x0b];
  const code = [...tryCatchAll, ...splat(0), ...firstLane];
  if (typeof WebAssembly !== "object" || !WebAssembly.validate(moduleOf(code)))
    throw new HeddleError("unsupported", "this engine lacks WebAssembly's SIMD or its exceptions");
}

/**
 * How the relaxed dot product reads a byte of its second operand that has its top bit set, which
 * each engine decides once: 1 for unsigned, -1 for signed, or 0 if it has no such instruction.
 */
async function probeRelaxedDot() {
  const bytes = moduleOf([...splat(-3), ...splat(-2), ...splat(0), ...relaxedDot, ...firstLane]);
  if (!WebAssembly.validate(bytes)) return 0;
  // A page's Content Security Policy may forbid this.
  const { instance } = await WebAssembly.instantiate(bytes).catch((cause) => {
    throw new HeddleError("unsupported", `WebAssembly cannot run here: ${reasonOf(cause)}`, {
      cause,
    });
  });
  const sum = /** @type {() => number} */ (instance.exports.f)();
  return sum === 4 * -3 * 254 ? 1 : sum === 4 * -3 * -2 ? -1 : 0;
}

// ---- Loading. ----

/**
 * @typedef {object} Stream
 * @property {(into: Uint8Array) => Promise<number>} read Gives a count, which is 0 at the end.
 * @property {() => Promise<void>} close
 */

/** @param {Uint8Array} chunk @param {ReadableStreamDefaultReader<Uint8Array>} [rest] @returns {Stream} */
function streamOfChunks(chunk, rest) {
  return {
    async read(into) {
      while (chunk.length === 0) {
        const next = await rest?.read();
        if (!next?.value) return 0;
        chunk = next.value;
      }
      const count = Math.min(chunk.length, into.length);
      into.set(chunk.subarray(0, count));
      chunk = chunk.subarray(count);
      return count;
    },
    close: async () => await rest?.cancel(),
  };
}

/** @param {URL | Response | Uint8Array | ArrayBuffer} wasm @param {AbortSignal} [signal] @returns {Promise<Stream>} */
async function streamOf(wasm, signal) {
  if (wasm instanceof Uint8Array) return streamOfChunks(wasm);
  if (wasm instanceof ArrayBuffer) return streamOfChunks(new Uint8Array(wasm));
  if (wasm instanceof URL && wasm.protocol === "file:" && "process" in globalThis) {
    // A name in a variable keeps bundlers for browsers from looking for the module.
    const name = "node:fs/promises";
    const fs = await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
    const file = await fs.open(wasm);
    return {
      read: async (into) => (await file.read(into, 0, into.length, null)).bytesRead,
      close: () => file.close(),
    };
  }
  const response = wasm instanceof URL ? await fetch(wasm, { signal }) : wasm;
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const body = signal
    ? response.body?.pipeThrough(new TransformStream(), { signal })
    : response.body;
  return streamOfChunks(new Uint8Array(), body?.getReader());
}

/**
 * The file's first section, which compiler/link/WasmModule.cpp writes. The code's sections follow
 * it, and then one that holds the weights.
 * @typedef {object} Layout
 * @property {string} version
 * @property {number} codeBytes
 * @property {number} gapBytes Between the code and the weights.
 * @property {number} weightBytes
 * @property {number} weightAddress
 * @property {number} pages The memory's size at first.
 * @property {[number, number][]} relaxed Where the functions with relaxed instructions lie.
 */

/** @param {(into: Uint8Array) => Promise<Uint8Array>} fill @returns {Promise<Layout>} */
async function readLayout(fill) {
  // The section's id, its size in five bytes, and its name.
  const head = await fill(new Uint8Array(preamble.length + 13));
  if (decoder.decode(head.subarray(-7)) !== "\x06heddle")
    throw new Error("it is not a model that heddle has compiled");
  const size = head.subarray(-12, -7).reduceRight((high, low) => high * 128 + (low & 127), 0);
  const layout = JSON.parse(decoder.decode(await fill(new Uint8Array(size - 7))));
  if (layout.version !== "@VERSION@")
    throw new Error(`it is from heddle ${layout.version}, and this module is from @VERSION@`);
  return layout;
}

/**
 * Compiles the code, and reads the weights straight to their place in a new memory.
 * @param {Stream} stream @param {boolean} relaxed @param {(loaded: number, total: number) => void} report
 */
async function readModel(stream, relaxed, report) {
  let loaded = 0;
  let total = 0;
  /** @param {Uint8Array} into */
  const fill = async (into) => {
    for (let filled = 0; filled < into.length; ) {
      const count = await stream.read(into.subarray(filled, filled + 2 ** 21));
      if (count === 0) throw new Error(`it breaks off after ${loaded} bytes`);
      filled += count;
      loaded += count;
      if (total > 0) report(loaded, total);
    }
    return into;
  };
  const layout = await readLayout(fill);
  total = loaded + layout.codeBytes + layout.gapBytes + layout.weightBytes;

  const code = new Uint8Array(preamble.length + layout.codeBytes);
  code.set(preamble);
  await fill(code.subarray(preamble.length));
  // An engine refuses a whole module for one instruction that it lacks. Zeros are a valid body.
  if (!relaxed) for (const [start, end] of layout.relaxed) code.fill(0, start, end);
  const module = await WebAssembly.compile(code);

  const memory = new WebAssembly.Memory({ initial: layout.pages });
  await fill(new Uint8Array(layout.gapBytes));
  await fill(new Uint8Array(memory.buffer, layout.weightAddress, layout.weightBytes));
  // A response that is cancelled before its end has been read may stay out of the browser's cache.
  await stream.read(new Uint8Array(1));
  return { module, memory };
}

/** @param {Api.OpenOptions} options @param {boolean} relaxed */
async function load({ wasm, onProgress, signal }, relaxed) {
  let place = wasm ?? new URL("./@WASM@", import.meta.url);
  let stream;
  try {
    if (typeof place === "string") place = new URL(place, import.meta.url);
    stream = await streamOf(place, signal);
    return await readModel(stream, relaxed, (loaded, total) => {
      signal?.throwIfAborted();
      onProgress?.(loaded, total);
    });
  } catch (cause) {
    signal?.throwIfAborted();
    const name = place instanceof URL || typeof place === "string" ? place : "the model";
    throw new HeddleError("load-failed", `cannot load ${name}: ${reasonOf(cause)}`, { cause });
  } finally {
    await stream?.close().catch(() => {});
  }
}

// ---- Arguments. ----

/** @param {string} message */
const invalid = (message) => new HeddleError("invalid-argument", message);

/** @param {unknown} value @returns {value is Api.Source} */
const isSource = (value) =>
  typeof value === "string" || value instanceof Uint8Array || value instanceof ArrayBuffer;

/** @param {any} value */
const isResource = (value) =>
  isSource(value) || (typeof value?.name === "string" && isSource(value.data));

/** In the order of the C API's constants. */
const failureLevels = ["error", "warning", "never"];

/** @typedef {[string, (value: any) => boolean]} Kind What an option must be, and the test of that. */
/** @type {Kind} */
const text = ["a string", (value) => typeof value === "string" && !value.includes("\0")];
/** @type {Kind} */
const count = ["a positive integer", (value) => value === (value | 0) && value > 0];
/** @type {Kind} */
const flag = ["true or false", (value) => typeof value === "boolean"];
/** @type {Kind} */
const callback = ["a function", (value) => typeof value === "function"];

/** @type {Record<keyof Api.OpenOptions, Kind>} */
const openOptions = {
  wasm: [
    "a URL, a Response or bytes",
    (value) => isSource(value) || value instanceof URL || value instanceof Response,
  ],
  onProgress: callback,
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  batchSize: count,
  relaxed: flag,
};

/** @type {Record<keyof Api.TranslateOptions, Kind>} */
const translateOptions = {
  pair: text,
  format: text,
  glossary: ["a string, bytes or {name, data}", isResource],
  memory: ["a string, bytes, {name, data} or a list", (value) => [value].flat().every(isResource)],
  beamSize: count,
  beamMargin: ["a positive number", (value) => typeof value === "number" && value > 0],
  lengthPenalty: ["a finite number", Number.isFinite],
  maxLength: count,
  raw: flag,
  failOn: [`one of ${failureLevels.join(", ")}`, (value) => failureLevels.includes(value)],
  onProgress: callback,
};

/** @param {unknown} options @param {Record<string, Kind>} kinds */
function checkOptions(options, kinds) {
  if (typeof options !== "object" || options === null) throw invalid("options must be an object");
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, name))
      throw invalid(`there is no option ${name}; the options are ${Object.keys(kinds).join(", ")}`);
    const [expected, holds] = kinds[name];
    if (value !== undefined && !holds(value)) throw invalid(`${name} must be ${expected}`);
  }
}

/** @param {Api.Source} source */
function copyOf(source) {
  if (typeof source === "string") return encoder.encode(source);
  return new Uint8Array(source instanceof Uint8Array ? source : source.slice(0));
}

/** @param {Api.Resource} resource @param {string} fallback Its name, if it has none. */
function fileOf(resource, fallback) {
  const { name, data } = isSource(resource) ? { name: fallback, data: resource } : resource;
  return { name, bytes: copyOf(data) };
}

/**
 * All that a call depends on. It is a copy, as the caller may change its objects while the call waits.
 * @param {Api.Source[]} sources @param {Api.TranslateOptions} options
 */
function requestFor(sources, { glossary, memory = [], failOn = "error", ...plain }) {
  return {
    ...plain,
    beamMargin: plain.beamMargin === Infinity ? -1 : plain.beamMargin,
    failOn: failureLevels.indexOf(failOn),
    glossary: glossary === undefined ? undefined : fileOf(glossary, "glossary"),
    memories: [memory].flat().map((each, index) => fileOf(each, `memory ${index + 1}`)),
    texts: sources.map(copyOf),
    isDecoded: sources.every((source) => typeof source === "string"),
  };
}

/** @typedef {ReturnType<typeof requestFor>} TranslateRequest */

/** A document is written as it was read, which may be in UTF-16. @param {Uint8Array} bytes */
function textOf(bytes) {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
}

// ---- Calls. runtime/api/module/Exports.h describes the other side. ----

/** By the C API's status. @type {Record<number, Api.ErrorCode>} */
const errorCodes = { 2: "invalid-argument", 3: "out-of-memory", 4: "rejected" };

/** The runtime, started over a memory that holds the weights. */
class Instance {
  /** @param {WebAssembly.Instance} instance @param {WebAssembly.Memory} memory */
  constructor(instance, memory) {
    this.exports = /** @type {Record<string, (argument?: number) => number>} */ (instance.exports);
    this.memory = memory;
    this.exports.__wasm_call_ctors();
  }

  /** It is valid until the memory next grows. @param {number} address @param {number} [size] */
  view(address, size) {
    return new Uint8Array(this.memory.buffer, address, size);
  }

  /** Bytes in the request are copied in, and become their address and size. @param {string} name @param {object} request */
  call(name, request) {
    /** @type {number[]} */
    const lent = [];
    /** @param {Uint8Array} bytes */
    const lend = (bytes) => {
      const address = bytes.length < 2 ** 31 ? this.exports.malloc(bytes.length || 1) >>> 0 : 0;
      if (address === 0) throw new HeddleError("out-of-memory", "out of memory");
      lent.push(address);
      this.view(address, bytes.length).set(bytes);
      return [address, bytes.length];
    };
    try {
      const json = JSON.stringify(request, (_, value) =>
        value instanceof Uint8Array ? lend(value) : value,
      );
      const [address] = lend(encoder.encode(`${json}\0`));
      const start = this.exports[name](address) >>> 0;
      const reply = JSON.parse(decoder.decode(this.view(start, this.exports.strlen(start))));
      if (!reply.error) return reply;
      throw new HeddleError(errorCodes[reply.error.status] ?? "failed", reply.error.message);
    } finally {
      for (const address of lent) this.exports.free(address);
    }
  }
}

class Translator {
  /** @type {{module: WebAssembly.Module, memory: WebAssembly.Memory} | undefined} */
  #model;
  /** @type {Promise<Instance> | undefined} */
  #instance;
  /** The call in progress. @type {{request: TranslateRequest, thrown: unknown[]} | undefined} */
  #call;
  #dotSign;
  #batchSize;

  /** @type {string[]} */
  pairs = [];
  about = "";
  /** @type {Api.Translator["isa"]} */
  isa = "simd128";

  /** @param {Api.OpenOptions} options */
  static async open(options) {
    const dotSign = options.relaxed === false ? 0 : await probeRelaxedDot();
    const translator = new Translator(dotSign, options.batchSize);
    translator.#model = await load(options, dotSign !== 0);
    await translator.#started();
    return translator;
  }

  /** @param {number} dotSign @param {number} [batchSize] */
  constructor(dotSign, batchSize) {
    this.#dotSign = dotSign;
    this.#batchSize = batchSize;
  }

  get memoryBytes() {
    return this.#model?.memory.buffer.byteLength ?? 0;
  }

  close() {
    this.#model = this.#instance = undefined;
  }

  /** @param {Api.Source | readonly Api.Source[]} input @param {Api.TranslateOptions} options */
  async translate(input, options = {}) {
    const sources = Array.isArray(input) ? [...input] : [input];
    if (!sources.every(isSource))
      throw invalid("a text must be a string, bytes or a list of those");
    checkOptions(options, translateOptions);
    const request = requestFor(sources, options);
    for (;;) {
      const started = this.#started();
      const instance = await started;
      // Meanwhile another call may have broken that instance, or closed the translator.
      if (started !== this.#instance) continue;
      const results = this.#run(instance, sources, request);
      return Array.isArray(input) ? results : results[0];
    }
  }

  #started() {
    if (!this.#model) throw new HeddleError("closed", "the translator has been closed");
    this.#instance ??= this.#start(this.#model.module, this.#model.memory).catch((cause) => {
      this.#instance = undefined;
      if (cause instanceof HeddleError) throw cause;
      throw new HeddleError("failed", `the runtime did not start: ${cause}`, { cause });
    });
    return this.#instance;
  }

  /** @param {WebAssembly.Module} module @param {WebAssembly.Memory} memory */
  async #start(module, memory) {
    const heddle = {
      relaxed_dot_sign: () => this.#dotSign,
      milliseconds: () => performance.now(),
      /** @param {number} address @param {number} size */
      random(address, size) {
        crypto.getRandomValues(new Uint8Array(memory.buffer, address >>> 0, size));
      },
      progress: this.#report.bind(this),
    };
    const imports = { env: { memory }, heddle };
    const instance = new Instance(await WebAssembly.instantiate(module, imports), memory);
    const facts = instance.call("heddle_js_open", { batchSize: this.#batchSize });
    Object.assign(this, facts);
    return instance;
  }

  /** An exception waits until C++ has ended the call. @param {number} index @param {number} done @param {number} total */
  #report(index, done, total) {
    try {
      this.#call?.request.onProgress?.(done, total, index);
      return 0;
    } catch (error) {
      this.#call?.thrown.push(error);
      return 1;
    }
  }

  /** @param {Instance} instance @param {Api.Source[]} sources @param {TranslateRequest} request */
  #run(instance, sources, request) {
    this.#call = { request, thrown: [] };
    try {
      const reply = instance.call("heddle_js_translate", request);
      return sources.map((source, index) => {
        const { bytes, score, warnings } = reply.outputs[index];
        const view = instance.view(bytes[0], bytes[1]);
        const text = request.format === "docx" ? "" : textOf(view);
        // JSON has no infinity.
        const result = { text, score: score ?? -Infinity, warnings };
        return typeof source === "string" ? result : { ...result, bytes: view.slice() };
      });
    } catch (cause) {
      if (cause instanceof HeddleError)
        throw this.#call.thrown.length ? this.#call.thrown[0] : cause;
      // A trap runs no destructors. The next call starts the runtime afresh, over the same weights.
      this.#instance = undefined;
      throw new HeddleError("failed", `the runtime stopped: ${cause}`, { cause });
    } finally {
      this.#call = undefined;
    }
  }
}

/** @param {Api.OpenOptions} options */
export async function open(options = {}) {
  checkOptions(options, openOptions);
  checkEngine();
  return await Translator.open({ ...options });
}
