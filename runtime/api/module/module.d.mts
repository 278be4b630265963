// The types of a model compiled by heddle. This file is generated.

/** Loads the model. Each call makes a translator with weights and memory of its own. */
export function open(options?: OpenOptions): Promise<Translator>;

export interface OpenOptions {
  /** The `.wasm` file, if it is not beside this module. A relative URL starts from the module. */
  wasm?: string | URL | Response | Uint8Array | ArrayBuffer;
  /** Told how many bytes of that file have been loaded. */
  onProgress?: (loaded: number, total: number) => void;
  /** Stops the loading. */
  signal?: AbortSignal;
  /** The most sentences to decode at once. Fewer need less memory. */
  batchSize?: number;
  /** With `false`, no relaxed instruction runs, and so every engine gives the same text. */
  relaxed?: boolean;
}

export interface Translator {
  /** The model's language pairs, such as "en-de". The first is the default. */
  readonly pairs: readonly string[];
  /** Lines of "name: value" that describe the model. */
  readonly about: string;
  /** The kernels that this engine runs. */
  readonly isa: "simd128" | "relaxedudot" | "relaxedsdot";
  /** The size of the module's memory, with the weights. It never shrinks. */
  readonly memoryBytes: number;

  /**
   * Translates a text of any number of lines, a file's bytes, or each of a list of those. The work
   * is done on the calling thread, so a page should call this in a worker.
   */
  translate(text: Source, options?: TranslateOptions): Promise<Translation>;
  translate(texts: readonly Source[], options?: TranslateOptions): Promise<Translation[]>;

  /** Lets go of the memory. Later calls fail. */
  close(): void;
}

/** Text, or the bytes of a file. */
export type Source = string | Uint8Array | ArrayBuffer;

/** A file's contents. A name, such as "terms.csv", gives its format and appears in messages. */
export type Resource = Source | { name: string; data: Source };

export type Format =
  | "lines"
  | "paragraphs"
  | "markdown"
  | "html"
  | "srt"
  | "vtt"
  | "po"
  | "xliff"
  | "json"
  | "docx";

export interface TranslateOptions {
  /** One of `pairs`. */
  pair?: string;
  /** What each text is. The default is "lines". */
  format?: Format;
  /** TSV or CSV of source and target terms. A term with no target stays as it is. */
  glossary?: Resource;
  /** Earlier translations, as PO, TMX, XLIFF or a table. An earlier file overrules a later one. */
  memory?: Resource | readonly Resource[];
  /** From 1, which is greedy search, to 64. The default is the model's, or else 4. */
  beamSize?: number;
  /** Drops beams that are more than so many nats behind the best. `Infinity` keeps all. */
  beamMargin?: number;
  /** A score is a log-probability over the length to this power. */
  lengthPenalty?: number;
  /** The most output tokens for a sentence. */
  maxLength?: number;
  /** Gives lines to the tokenizer as they are, without the rules for plain text. */
  raw?: boolean;
  /** What fails the whole call: a line that is lost, which is the default; any warning; or neither. */
  failOn?: "error" | "warning" | "never";
  /** Told how many segments of document number `index` are done. If it throws, so does the call. */
  onProgress?: (done: number, total: number, index: number) => void;
}

export interface Translation {
  /** It is empty for "docx". */
  text: string;
  /** The translated file, if the source was given as bytes. */
  bytes?: Uint8Array;
  /** The sum of the lines' scores. */
  score: number;
  warnings: Warning[];
}

export interface Warning {
  /** From 1, or 0 in a document that has no lines. */
  line: number;
  /** For programs, such as "cut-off". */
  code: string;
  message: string;
  /** Whether all or part of the line is missing. */
  isError: boolean;
}

export type ErrorCode =
  | "failed"
  | "invalid-argument"
  | "out-of-memory"
  | "rejected"
  | "closed"
  | "load-failed"
  | "unsupported";

/** After any of these but "closed", a translator can still be used. */
export class HeddleError extends Error {
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown });
  readonly code: ErrorCode;
}
