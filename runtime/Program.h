/* The whole contract between generated code and the runtime.
 *
 * A compiled model is one constant `heddle_program`. Its functions do all tensor arithmetic and
 * own no memory: the runtime allocates every buffer, says which rows to compute and lends its
 * threads or its GPU through a context. One call covers all sequences in flight.
 */
#ifndef HEDDLE_RUNTIME_PROGRAM_H
#define HEDDLE_RUNTIME_PROGRAM_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-*): this is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  HEDDLE_PROGRAM_VERSION = 9,
  /* Every buffer starts at a multiple of this many bytes. */
  HEDDLE_BUFFER_ALIGNMENT = 512,
  /* A pool has room for its rows rounded up to a multiple of this, which the height of every
   * kernel's tile divides. */
  HEDDLE_ROW_GRANULE = 384,
  HEDDLE_MAX_CANDIDATES = 128,
  HEDDLE_RESULTS = 3,
  HEDDLE_LOSS_PITCH = 64
};

/* A buffer's handle plus an offset in bytes. On a CPU it is a pointer. Generated code only ever
 * adds to it, so a device without pointers may keep the handle in the upper bits. */
typedef uint64_t heddle_address;

/* The kinds of row. Each has a pool of memory that grows with its row count. The first two hold
 * activations, are dead between calls and are also the two sides of a model; a cache's rows are
 * called slots, and hold what attention reads again in later calls. */
enum heddle_domain {
  HEDDLE_SOURCE,
  HEDDLE_TARGET,
  HEDDLE_SOURCE_CACHE,
  HEDDLE_TARGET_CACHE,
  HEDDLE_DOMAINS,
  HEDDLE_SIDES = 2
};

/* A run of entries in a table, counted in int32 from the table's start. */
typedef struct heddle_span {
  int32_t first, count;
} heddle_span;

/* One token. A side's table is an array of int32: a record for each row, then the lists that the
 * records' spans point to. Spans may overlap. */
typedef struct heddle_row {
  int32_t token;
  int32_t position; /* In its sequence, from 0; below `max_length`. */
  union {
    int32_t slot;  /* `encode`, `step`: where in its side's cache this row's state goes. */
    int32_t noise; /* `gradient`: 32 random bits, from which all of this row's dropout follows. */
  };
  union {
    int32_t banned; /* `step`: the column of a token that cannot come next, or -1. */
    int32_t label;  /* `evaluate`, `gradient`: the next target token, or -1 for no loss. */
  };
  /* For each side, where the tokens of this row's sequence are, in order of position: 1 to
   * `max_length` entries. They are cache slots in `step`, where the target list ends with `slot`,
   * and else rows of this call. Source rows have a target list only in `gradient`, and a model
   * without a source has no source lists. In `evaluate` and `gradient`, sequences may share the
   * rows of their first tokens, whose list then goes on with the rows of each of them in turn. */
  heddle_span keys[HEDDLE_SIDES];
} heddle_row;

/* The buffers that only a trainer has. The first four are images, each with a matrix for every
 * `heddle_parameter`, and zeros in between. The values have `image_bytes`, and the others end at
 * `learned_bytes`, where the frozen parameters begin. */
enum heddle_state {
  HEDDLE_VALUES,
  HEDDLE_GRADIENTS,
  HEDDLE_FIRST_MOMENTS,
  HEDDLE_SECOND_MOMENTS,
  /* A `heddle_settings`, and zeros up to HEDDLE_BUFFER_ALIGNMENT. */
  HEDDLE_SETTINGS,
  /* `scratch_bytes` that are dead between calls. */
  HEDDLE_SCRATCH,
  HEDDLE_STATES,
  HEDDLE_IMAGES = 4
};

/* What can change from one training step to the next. */
typedef struct heddle_settings {
  float label_smoothing;
  float gradient_scale; /* Applied before all else: 1 over the tokens of the step, for a mean. */
  float clip_norm;      /* Positive and finite. */
  float learning_rate, weight_decay, beta1, beta2, epsilon;
  float correction1, correction2; /* 1 / (1 - beta^step), with steps counted from 1. */
  float least_scale; /* A row's rate is scaled by its root mean square, kept from this to 1. */
} heddle_settings;

/* Follows a call of `gradient`, so that gradients can be put to use while it goes on. */
typedef struct heddle_listener heddle_listener;
struct heddle_listener {
  /* No kernel that is yet to run, or on a GPU to be queued, adds to the gradient of a parameter of
   * this `stage` or of a lower one. Stages rise from call to call. */
  void (*reached)(heddle_listener *, int32_t stage);
};

/* An amount for one call of a kernel. A key counts once for each query that sees it. */
typedef struct heddle_cost {
  int64_t fixed, per_row, per_key;
} heddle_cost;

/* A kernel, as one line of the definition calls it. */
typedef struct heddle_kernel {
  const char *name, *summary, *source;
  int64_t rows, keys; /* The sides that its costs count, or -1. */
  int64_t causal;
  heddle_cost operations, bytes;
} heddle_kernel;

/* Told of each kernel once it has run, or has been queued. Returns 0 to go on. */
struct heddle_call;
typedef struct heddle_observer {
  int (*finished)(struct heddle_observer *, const heddle_kernel *, const struct heddle_call *);
} heddle_observer;

typedef struct heddle_call {
  heddle_observer *observer; /* Or null. */
  heddle_address weights;
  /* pools[d] holds `row_bytes[d]` for each of `rows[d]` rows, rounded up to the granule. A cache's
   * layout depends on its row count, which so must not change while it holds anything. */
  heddle_address pools[HEDDLE_DOMAINS];
  heddle_address tables[HEDDLE_SIDES];
  heddle_address results[HEDDLE_RESULTS];
  int32_t rows[HEDDLE_DOMAINS];
  int32_t table_sizes[HEDDLE_SIDES]; /* In int32. Only builds that check bounds read it. */
  int32_t candidates; /* At most HEDDLE_MAX_CANDIDATES, and at most the logits of a row. */
  int32_t scored;     /* If 0, `step` may add any one number to a row's log-probabilities. */
  heddle_address state[HEDDLE_STATES];
  heddle_listener *listener; /* `gradient` needs one. */
} heddle_call;

/* An argument of a GPU kernel: `size` bytes at `scalar`, or at `buffer` if that is null. */
typedef struct heddle_argument {
  const void *scalar;
  heddle_address buffer;
  uint64_t size;
} heddle_argument;

/* One launch of a GPU kernel. */
typedef struct heddle_launch {
  /* PTX or OpenCL C, and a kernel in it. Both are constant, so their addresses identify them. */
  const char *code, *entry;
  int32_t blocks[3], threads[3], shared_bytes;
  int32_t argument_count;
  const heddle_argument *arguments;
} heddle_launch;

/* What the runtime lends to a call. Here and below, a result of 0 is success. */
typedef struct heddle_context heddle_context;
typedef int (*heddle_loop_body)(heddle_context *, int index, uint8_t *closure);
struct heddle_context {
  /* Runs `body` for `count` indices from `first`, in any order, on any threads. Never nested. */
  int (*parallel_for)(heddle_context *, heddle_loop_body body, int first, int count,
                      uint8_t *closure);
  /* Queues a kernel behind those before it. */
  int (*launch)(heddle_context *, const heddle_launch *);
};

typedef int (*heddle_function)(heddle_context *, const heddle_call *);

/* The model's code for one instruction set. A function that was not compiled is null. */
typedef struct heddle_variant {
  /* sse2, avx2, avxvnni, avx512vnni, neon, neondot, cuda or opencl. */
  const char *isa;
  /* Reads the source table, whole sentences, and fills their slots of the source cache. */
  heddle_function encode;
  /* Reads the target table, a row for each hypothesis, and fills their slots of the target cache.
   * Writes each row's likeliest next tokens, best first: results[0] is float[rows][candidates],
   * their log-probabilities, and results[1] is int32[rows][candidates], their columns. results[2]
   * is float[rows][logits_pitch], the logits that they were chosen from. */
  heddle_function step;
  /* Reads both tables, whole sequences. results[0] is float[target rows][logits_pitch]. */
  heddle_function forward;

  /* The rest are a trainer's. Each may use all of `state`. */
  /* Fills `weights`, a buffer of `prepared_bytes`, from the values. It must have run before any
   * other function, since frozen values last changed, and since the last `update` before `encode`
   * or `step`. Reads no table. */
  heddle_function prepare;
  /* Reads both tables, whole sequences. results[0] and results[1] are float[target rows, rounded up
   * to the granule][HEDDLE_LOSS_PITCH]; a row begins with its loss, with and without smoothing. */
  heddle_function evaluate;
  /* As `evaluate` with dropout, and adds the gradient of the sum of results[0] to the gradients. */
  heddle_function gradient;
  /* Scales and clips the gradients, takes a step of Adam and zeroes them. results[0], a buffer of
   * HEDDLE_BUFFER_ALIGNMENT, begins with a float: their norm before clipping. If that is not
   * finite, nothing changes. Reads no table. */
  heddle_function update;

  /* Only in a model without a source, for its prompts. Fills slots as `step` does, but has no
   * results. Unless the model is `recurrent`, its rows may attend to each other's slots. A prompt's
   * rows are consecutive, and their list ends with the slot of the last of them. They may begin at
   * any position but the one that follows that of the row before them. */
  heddle_function prefill;
  /* Reads both tables, whole sequences. results[0] is float[target rows][`attention_pitch`]: for
   * each of `attention_layers`, `max_length` weights by source position, averaged over heads. */
  heddle_function attend;
} heddle_variant;

typedef struct heddle_bytes {
  const uint8_t *data;
  int64_t size;
} heddle_bytes;

/* Element (r, c) of a parameter is the float at `offset` + 4 (r `pitch` + c) bytes in an image. */
typedef struct heddle_parameter {
  const char *name;
  int64_t rank; /* With 1, there is one row. */
  int64_t rows, columns, pitch, offset;
  int64_t stage; /* When `gradient` is done with it, as its listener is told; 0 if it has none. */
} heddle_parameter;

typedef struct heddle_training {
  int64_t image_bytes, learned_bytes, scratch_bytes, prepared_bytes;
  int64_t parameter_count;
  const heddle_parameter *parameters; /* In order of offset. */
  heddle_bytes initial_values;        /* An image. */
  /* A MessagePack map with the bytes of each file, by name, that a model folder needs besides its
   * weights and its tokenizer. */
  heddle_bytes folder;
  /* Where the initial values are from: a packed `Origin`. */
  heddle_bytes origin;
} heddle_training;

/* What a beam search waits for, once as many hypotheses have finished as there are beams. A live
 * beam is scored at its present length. The last three are transformers' `early_stopping`. */
enum heddle_stopping {
  HEDDLE_STOP_AT_BEST,  /* Until no live beam beats the best that has finished. */
  HEDDLE_STOP_AT_ONCE,  /* true: nothing. */
  HEDDLE_STOP_AT_WORST, /* false: until none beats the worst of the best so many. */
  HEDDLE_STOP_AT_BOUND  /* "never": likewise, with a beam scored at the length that suits it. */
};

/* Which of the probability that the rules take from some tokens is shared out among the others. */
enum heddle_renormalizing {
  HEDDLE_RENORMALIZE_EARLY_END, /* Only that of an end token that comes too early. */
  HEDDLE_RENORMALIZE_NOTHING,
  HEDDLE_RENORMALIZE_ALL
};

/* How a model's makers want it searched. A length or a size of 0 sets no rule. */
typedef struct heddle_generation {
  int64_t first_token; /* Generated before any other, unless the frame has its own; or -1. */
  int64_t last_token;  /* Generated on reaching the length limit, or -1. */
  int64_t min_length, max_length;         /* With the start token or the prompt. */
  int64_t min_new_tokens, max_new_tokens; /* Without. These come first. */
  int64_t no_repeat_ngram;
  int64_t beam_size;
  int64_t stopping;      /* A `heddle_stopping`. */
  int64_t renormalizing; /* A `heddle_renormalizing`. */
  double length_penalty, repetition_penalty;
} heddle_generation;

typedef struct heddle_token_list {
  const int32_t *ids;
  int64_t count;
} heddle_token_list;

/* What the model is given at a time. */
enum heddle_input {
  HEDDLE_INPUT_TOKEN_IDS, /* A line of numbers, as there is no tokenizer. */
  HEDDLE_INPUT_LINES,     /* A whole line, as it is. */
  HEDDLE_INPUT_SENTENCES  /* One sentence of a line, with the rules for plain text around it. */
};

/* In a frame, these stand for the tags of a pair's languages, so that many pairs can share it. */
enum { HEDDLE_SOURCE_TAG = -2, HEDDLE_TARGET_TAG = -3 };

/* What goes around a text. For a model without a source, the source is its prompt. */
typedef struct heddle_frame {
  /* UTF-8 that goes before and after a source's text, and is tokenized together with it. */
  const char *prefix, *suffix;
  heddle_token_list before_source, after_source;
  /* What a given translation begins with when it is scored or learnt. */
  heddle_token_list before_target;
  int64_t first_token; /* What a search must generate first, or -1. */
} heddle_frame;

typedef struct heddle_language {
  const char *name;  /* As in the name of a pair: "de", or "zho_Hant" where "zh" is ambiguous. */
  const char *alias; /* What the model calls it, such as "deu_Latn". */
  const char *code;  /* Chooses the rules for text. It is that of ISO 639-1, if there is one. */
  int64_t tag;       /* Its token, or -1. */
  /* In UTF-8, the letters of its alphabet that the model cannot write. Only a target has any. */
  const char *missing_letters;
} heddle_language;

/* Indices into a task's languages and frames. It is small, as 200 languages make 39,800 pairs. */
typedef struct heddle_pair {
  uint16_t source, target, frame;
} heddle_pair;

/* The layers of `attend` that best tell which source word a target word translates: in the step
 * that writes a token, and in the step that reads it back. Each counts by its weight, and a model
 * that cannot align words has weights of 0. */
typedef struct heddle_alignment {
  int64_t writing_layer, reading_layer;
  double writing_weight, reading_weight;
} heddle_alignment;

/* What a model is for: how text reaches it, and how its output is searched for. */
typedef struct heddle_task {
  int64_t input;      /* A `heddle_input`. */
  int64_t translates; /* If not 0, an output says what its input does, and so is about as long. */
  int64_t language_count, frame_count, pair_count;
  const heddle_language *languages;
  /* A task without pairs uses its first frame. If it has no frames either, the end token follows a
   * source, and the start token goes before a prompt. */
  const heddle_frame *frames;
  const heddle_pair *pairs; /* The first is the default. */
  /* In UTF-8, the characters that fine-tuning has given tokens. */
  const char *added_characters;
  heddle_token_list stop_tokens; /* Those that end an output, besides the end token. */
  heddle_token_list banned;      /* Sequences that may not be generated, each followed by -1. */
  heddle_generation generation;
  heddle_alignment alignment;
} heddle_task;

typedef struct heddle_program {
  int64_t version;
  int64_t vocabulary[HEDDLE_SIDES]; /* Token ids are below this. Without a source, it has 0. */
  int64_t start_token, end_token;
  int64_t max_length; /* Most tokens in a sequence of either side. */
  int64_t logits_pitch;
  int64_t recurrent; /* If not 0, a position can be computed only in a call after the last. */
  int64_t row_bytes[HEDDLE_DOMAINS];
  heddle_bytes weights;   /* Empty in a trainer, which has `prepare` instead. */
  heddle_bytes tokenizer; /* Packed `TokenizerTables`; empty if the program reads token ids. */
  heddle_bytes about;     /* Lines of "name: value" for people to read. */
  int64_t variant_count;
  const heddle_variant *variants;  /* Fastest first. */
  const heddle_training *training; /* Null, except in a trainer. */
  const heddle_task *task;         /* Null stands for token ids, with no pairs and no rules. */
  int64_t attention_layers, attention_pitch; /* 0 without `attend`. */
  /* The target token that each column of logits stands for, in rising order. The model can read the
   * other tokens, but not write them. If it is empty, each token has the column of its id. */
  heddle_token_list output_tokens;
} heddle_program;

/* The one symbol that a compiled model defines. */
extern const heddle_program heddle_compiled_program;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-*) */

#endif
