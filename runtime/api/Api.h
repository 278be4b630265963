/* heddle's C API, in C99. It is the same for every model, so several models' headers can be
 * included together.
 *
 * A library has one global symbol, the function that returns its model. The heddle_* calls are
 * inline, and go through a table that each handle points to, so every model runs its own code.
 *
 * No call exits, prints, throws, or keeps a pointer to its arguments. A call that fails sets its
 * session or result to NULL. Any `options` may be NULL, for the defaults.
 */
#ifndef HEDDLE_API_H
#define HEDDLE_API_H

/* NOLINTBEGIN: this is C. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses. Later versions may add more; all but 0 are failures. ---- */

typedef int32_t heddle_status;
enum {
  HEDDLE_OK = 0,
  /* The model or its device failed, or this machine cannot run it. */
  HEDDLE_FAILED = 1,
  /* A null pointer, an option out of range, or tokens that the model cannot take. */
  HEDDLE_INVALID_ARGUMENT = 2,
  /* Of the host or the device; or no thread could be started. */
  HEDDLE_OUT_OF_MEMORY = 3,
  /* A document is malformed, or a line had a notice that `fail_on` does not let pass. */
  HEDDLE_REJECTED = 4,
  HEDDLE_CANCELLED = 5,
  /* The session cannot be closed, as a call is in progress. */
  HEDDLE_BUSY = 6,
  /* The process has forked, and the child cannot use what the call needs. */
  HEDDLE_FORKED = 7,
  /* The caller uses something from a later version than the library's. */
  HEDDLE_UNSUPPORTED = 8
};

/* ---- Handles. Only the library makes them, and they are larger than they look. ---- */

typedef struct heddle_api heddle_api;

/* Constant, and valid while its library is loaded. */
typedef struct heddle_model {
  const heddle_api *api;
} heddle_model;

/* Threads and working memory. Any number of threads may call a session at once: their sentences
 * share its batches, and each gets the result that it would get alone. All sessions share the
 * model's weights. */
typedef struct heddle_session {
  const heddle_api *api;
} heddle_session;

/* What a call gave. It is constant, and may outlive its session. */
typedef struct heddle_result {
  const heddle_api *api;
} heddle_result;

/* Stands for the calls that have it in their options, so that they can be cancelled by themselves.
 */
typedef struct heddle_request {
  const heddle_api *api;
} heddle_request;

/* ---- Arguments. A struct that starts with its `size` may grow at its end. ---- */

/* As the size of a text: it ends at its first NUL. */
#define HEDDLE_TO_NUL SIZE_MAX

/* UTF-8, or UTF-16 with a byte-order mark. */
typedef struct heddle_text {
  const char *data;
  size_t size;
} heddle_text;

/* A source is all that the encoder reads, with the model's prefix and the end token, as
 * heddle_tokenize gives it; for a model without a source, it is the whole prompt. A target has
 * neither a start nor an end token. */
typedef struct heddle_tokens {
  const int32_t *ids;
  size_t count;
} heddle_tokens;

enum { HEDDLE_SOURCE_SIDE = 0, HEDDLE_TARGET_SIDE = 1 };

/* Start from heddle_default_session_options(). */
typedef struct heddle_session_options {
  size_t size;
  int32_t threads;    /* Most cores to use; 0 for all that are available. */
  int32_t batch_size; /* Most sentences in flight; 0 to suit the device. */
  char *error;        /* If not NULL, gets the reason why heddle_open failed, cut to fit. */
  size_t error_capacity;
} heddle_session_options;

/* Which notices make a call fail as a whole, with HEDDLE_REJECTED. */
enum { HEDDLE_FAIL_ON_ERROR = 0, HEDDLE_FAIL_ON_WARNING = 1, HEDDLE_FAIL_NEVER = 2 };

/* Given the translation of text number `index` in order, in parts that are final, on the calling
 * thread. A part is whole characters, and has no NUL after it. Returns 0 to go on, or else cancels
 * the call. It must return: no exception, longjmp or pthread_exit. */
typedef int (*heddle_text_callback)(void *user, size_t index, const char *part, size_t size);

/* Told how many of a document's segments have been translated, on the calling thread. It returns as
 * a heddle_text_callback does. */
typedef int (*heddle_progress_callback)(void *user, size_t index, size_t done, size_t total);

/* Turns off one of the model's own settings. */
enum { HEDDLE_NONE = -1 };

/* As `beam_size` or `length_penalty`: what the model's settings say, or else 4 and 1. Such a beam
 * is raised to `n_best`. */
enum { HEDDLE_MODEL_DEFAULT = -1000 };

/* Start from heddle_default_options(). */
typedef struct heddle_options {
  size_t size;
  int32_t beam_size;    /* From 1, which is greedy search, to 64. */
  int32_t n_best;       /* Most candidates to keep, from 1 to `beam_size`. */
  int32_t max_length;   /* Most output tokens for a sentence; 0 to grow with the source. */
  float length_penalty; /* A score is a log-probability over the length to this power. */
  int32_t raw;          /* If not 0, lines go to the tokenizer as they are. */
  int32_t fail_on;
  heddle_text_callback on_text; /* If not NULL, streams translated text. */
  void *user;

  /* From version 2. For each of these, 0 is the default. */
  int32_t skip_scores;          /* If not 0, a beam of 1 is faster, and its scores are 0. */
  int32_t paper_length_penalty; /* If not 0, a length of n counts as (5 + n) / 6. */
  heddle_text target_prefix;    /* UTF-8 that each line's output begins with. Implies `raw`. */
  /* Where these are 0 or NULL, the model's own settings hold. */
  int32_t min_length;          /* Fewest output tokens before the end, or HEDDLE_NONE. */
  int32_t no_repeat_ngram;     /* No run of so many tokens comes twice; or HEDDLE_NONE. */
  float repetition_penalty;    /* From 0.01 to 100, where 1 is none. */
  int32_t no_model_bans;       /* If not 0, only `banned` are. */
  const int32_t *first_token;  /* Points to the token to generate first, or to HEDDLE_NONE. */
  const int32_t *last_token;   /* The same for the token that reaches the length limit. */
  const heddle_tokens *banned; /* Sequences that are never completed. */
  size_t banned_count;
  /* Sampling, which any of the next three turns on. It ignores `beam_size`. */
  float temperature; /* Divides the logits: from 0.01 to 100. */
  float top_p;       /* Draws from the fewest tokens that have this share of the probability. */
  int64_t top_k;     /* Draws from so many of the likeliest tokens. */
  uint64_t seed;     /* With a line and its number in its text, this decides what is drawn. */

  /* From version 3. */
  const heddle_request *request; /* If not NULL, heddle_request_cancel cancels the call. */
  const char *pair; /* One of the model's language pairs, such as "en-fr"; NULL for its first. */

  /* From version 4. */
  /* Drops beams that are more than so many nats behind the best. HEDDLE_NONE or infinity keeps all.
   * 0 is the default, which also keeps all if `n_best` is above 1. */
  double beam_margin;

  /* From version 5. These are for heddle_translate. */
  /* What each text is: "lines", or a whole file in "paragraphs", "markdown", "html", "srt", "vtt",
   * "po", "xliff", "json" or "docx". If it is NULL, the extension of `file_name` tells; and without
   * that, it is lines. A document's output is the translated file, and it has no candidates. */
  const char *format;
  const char *file_name; /* That file is not opened. */
  /* The paths of files, on Windows in UTF-8. A session reads each once, and again when it has
   * changed. */
  const char *glossary;
  const char *const *memories;
  size_t memory_count;
  heddle_progress_callback on_progress; /* If not NULL, it is given `user` too. */

  /* From version 6. These are for heddle_translate too. */
  /* If not 0, each text is a string that has been decoded, and not a file's bytes. The encoding
   * that HTML declares then means nothing, and no character is written as a reference for its sake.
   */
  int32_t is_decoded;
  /* If not 0, a line or a document's segment is not split into sentences, unless the model fails at
   * it or it is too long. */
  int32_t no_splitting;
  /* The file that the caller will write, which is not opened. Unless `format` is given, the call
   * fails if its extension says PO, XLIFF or DOCX and the texts are something else. */
  const char *output_name;
} heddle_options;

/* ---- Results. All that they point to lives as long as they do. ---- */

/* What a call does not give is empty or 0, and `text` is never NULL. */
typedef struct heddle_output {
  size_t size;
  const char *text; /* UTF-8, with a NUL after it. */
  size_t text_size;
  const int32_t *tokens;
  size_t token_count;
  const float *values; /* Log-probabilities from scoring, or logits. */
  size_t value_count;
  double score;
  int64_t line; /* For a candidate of a text: which line it translates, from 1. */
  int64_t rank; /* For a candidate: 0 is the best. */
} heddle_output;

/* Something that happened to a line, of which its reader should know. */
typedef struct heddle_notice {
  size_t size;
  const char *code;    /* For programs, such as "cut-off". Later versions may add more. */
  const char *message; /* For people. */
  int64_t line;        /* From 1; or 0 in a document that has no lines. */
  int64_t is_error;    /* If not 0, all or part of the line is missing. Else this is a warning. */
} heddle_notice;

typedef struct heddle_info {
  size_t size;
  heddle_text about;                            /* Lines of "name: value", with no NUL after. */
  int32_t source_vocabulary, target_vocabulary; /* Ids are below these; 0 for no source. */
  int32_t start_token, end_token;
  int32_t max_length;    /* Most tokens in a sequence of either side. */
  int32_t has_tokenizer; /* If 0, the model's text is token ids, separated by spaces. */
} heddle_info;

/* ---- The table, for bindings to other languages. Each version only adds to its end. ---- */

#define HEDDLE_API_VERSION 6

struct heddle_api {
  int64_t version;
  heddle_status (*describe)(const heddle_model *, heddle_info *);
  heddle_status (*open_session)(const heddle_model *, const heddle_session_options *,
                                heddle_session **);
  heddle_status (*close_session)(heddle_session *);
  const char *(*error)(const heddle_session *);
  heddle_status (*cancel)(heddle_session *);
  heddle_status (*translate)(heddle_session *, const heddle_text *, size_t, const heddle_options *,
                             heddle_result **);
  heddle_status (*translate_tokens)(heddle_session *, const heddle_tokens *, size_t,
                                    const heddle_options *, heddle_result **);
  heddle_status (*score)(heddle_session *, const heddle_text *, const heddle_text *, size_t,
                         const heddle_options *, heddle_result **);
  heddle_status (*score_tokens)(heddle_session *, const heddle_tokens *, const heddle_tokens *,
                                size_t, const heddle_options *, heddle_result **);
  heddle_status (*logits)(heddle_session *, const heddle_tokens *, const heddle_tokens *,
                          heddle_result **);
  heddle_status (*tokenize)(heddle_session *, const char *, size_t, int32_t, heddle_result **);
  heddle_status (*detokenize)(heddle_session *, const int32_t *, size_t, heddle_result **);
  const heddle_output *(*result_output)(const heddle_result *, size_t);
  const heddle_output *(*result_candidate)(const heddle_result *, size_t, size_t);
  const heddle_notice *(*result_notice)(const heddle_result *, size_t, size_t);
  void (*result_free)(heddle_result *);
  /* From version 3. */
  heddle_status (*request_new)(heddle_request **);
  void (*request_cancel)(heddle_request *);
  void (*request_free)(heddle_request *);
  size_t (*pair_name)(const heddle_model *, size_t, char *, size_t);
  heddle_status (*tokenize_for)(heddle_session *, const char *, const char *, size_t, int32_t,
                                heddle_result **);
};

/* ---- Models and sessions. ---- */

static inline heddle_status heddle_describe(const heddle_model *model, heddle_info *info) {
  if (!model || !info)
    return HEDDLE_INVALID_ARGUMENT;
  memset(info, 0, sizeof *info);
  info->size = sizeof *info;
  return model->api->describe(model, info);
}

/* Writes the name of the model's language pair number `n`, from 0, as snprintf does: cut to fit,
 * with a NUL after it. Returns the name's whole length, or 0 past the last pair. */
static inline size_t heddle_pair_name(const heddle_model *model, size_t n, char *name,
                                      size_t capacity) {
  if (name && capacity > 0)
    *name = '\0';
  return model && model->api->version >= 3 ? model->api->pair_name(model, n, name, capacity) : 0;
}

static inline heddle_session_options heddle_default_session_options(void) {
  heddle_session_options options;
  memset(&options, 0, sizeof options);
  options.size = sizeof options;
  return options;
}

static inline heddle_status heddle_open(const heddle_model *model,
                                        const heddle_session_options *options,
                                        heddle_session **session) {
  if (model)
    return model->api->open_session(model, options, session);
  if (session)
    *session = NULL;
  return HEDDLE_INVALID_ARGUMENT;
}

/* Closing NULL does nothing. The only failure is HEDDLE_BUSY, which leaves the session open. */
static inline heddle_status heddle_close(heddle_session *session) {
  if (!session)
    return HEDDLE_OK;
  return session->api->close_session(session);
}

/* Why this thread's last call to the session failed. If it did not, this is the reason for the
 * session's last call, on any thread, or "". Valid until this thread's next call. */
static inline const char *heddle_error(const heddle_session *session) {
  return session ? session->api->error(session) : "the session is NULL";
}

/* Makes all of the session's calls in progress give HEDDLE_CANCELLED soon. Any thread may
 * call it while the session is open, but not a signal handler. */
static inline heddle_status heddle_cancel(heddle_session *session) {
  if (!session)
    return HEDDLE_INVALID_ARGUMENT;
  return session->api->cancel(session);
}

/* Makes a request for the sessions of `model`. It must outlive the calls that have it. */
static inline heddle_status heddle_request_new(const heddle_model *model,
                                               heddle_request **request) {
  if (request)
    *request = NULL;
  if (!model || !request)
    return HEDDLE_INVALID_ARGUMENT;
  return model->api->version < 3 ? HEDDLE_UNSUPPORTED : model->api->request_new(request);
}

/* Makes the calls that have this request give HEDDLE_CANCELLED soon, and later ones at once. Other
 * calls go on. Any thread may call it, but not a signal handler. */
static inline void heddle_request_cancel(heddle_request *request) {
  if (request)
    request->api->request_cancel(request);
}

/* Freeing NULL does nothing. */
static inline void heddle_request_free(heddle_request *request) {
  if (request)
    request->api->request_free(request);
}

static inline const char *heddle_status_text(heddle_status status) {
  static const char *const texts[] = {"ok",
                                      "failed",
                                      "invalid argument",
                                      "out of memory",
                                      "input rejected",
                                      "cancelled",
                                      "the session is busy",
                                      "not usable after fork",
                                      "the library is too old"};
  return status >= 0 && status <= HEDDLE_UNSUPPORTED ? texts[status] : "unknown status";
}

/* ---- Work. Each call gives a result to free, with an output for each input. ---- */

static inline heddle_options heddle_default_options(void) {
  heddle_options options;
  memset(&options, 0, sizeof options);
  options.size = sizeof options;
  options.beam_size = HEDDLE_MODEL_DEFAULT;
  options.n_best = 1;
  options.length_penalty = (float)HEDDLE_MODEL_DEFAULT;
  return options;
}

/* Not for callers: how those below answer a NULL session. */
static inline heddle_status heddle_no_session_(heddle_result **result) {
  if (result)
    *result = NULL;
  return HEDDLE_INVALID_ARGUMENT;
}

/* Not for callers: `options` as the session's library takes them, in `copy` if they must change.
 * One header serves all the models of a program, and a model before version 3 has no defaults. */
static inline const heddle_options *heddle_options_for_(const heddle_session *session,
                                                        const heddle_options *options,
                                                        heddle_options *copy) {
  if (!options || session->api->version >= 3 || options->size != sizeof *copy)
    return options;
  *copy = *options;
  if (copy->beam_size == HEDDLE_MODEL_DEFAULT)
    copy->beam_size = copy->n_best > 4 ? copy->n_best : 4;
  if (copy->length_penalty <= (float)HEDDLE_MODEL_DEFAULT)
    copy->length_penalty = 1;
  return copy;
}

/* Translates texts of any number of lines. An output has the `text`, with the source's line
 * endings, and the sum of its lines' `score`. Each line has candidates of its own. */
static inline heddle_status heddle_translate_batch(heddle_session *session,
                                                   const heddle_text *texts, size_t count,
                                                   const heddle_options *options,
                                                   heddle_result **result) {
  heddle_options copy;
  return session ? session->api->translate(session, texts, count,
                                           heddle_options_for_(session, options, &copy), result)
                 : heddle_no_session_(result);
}

/* The same for one text. */
static inline heddle_status heddle_translate(heddle_session *session, const char *text, size_t size,
                                             const heddle_options *options,
                                             heddle_result **result) {
  heddle_text only;
  only.data = text;
  only.size = size;
  return heddle_translate_batch(session, &only, 1, options, result);
}

/* Searches for each source's target. Outputs and candidates have `tokens` and a `score`. */
static inline heddle_status heddle_translate_tokens(heddle_session *session,
                                                    const heddle_tokens *sources, size_t count,
                                                    const heddle_options *options,
                                                    heddle_result **result) {
  heddle_options copy;
  return session
             ? session->api->translate_tokens(session, sources, count,
                                              heddle_options_for_(session, options, &copy), result)
             : heddle_no_session_(result);
}

/* Rates targets[i] as the translation of sources[i]; each is one sequence. `values` are the
 * log-probabilities of the target's tokens and then of the end token, and `score` is their sum. Of
 * the options, only `fail_on`, `request` and `pair` apply. */
static inline heddle_status heddle_score(heddle_session *session, const heddle_text *sources,
                                         const heddle_text *targets, size_t count,
                                         const heddle_options *options, heddle_result **result) {
  return session ? session->api->score(session, sources, targets, count, options, result)
                 : heddle_no_session_(result);
}

/* The same for tokens. */
static inline heddle_status heddle_score_tokens(heddle_session *session,
                                                const heddle_tokens *sources,
                                                const heddle_tokens *targets, size_t count,
                                                const heddle_options *options,
                                                heddle_result **result) {
  return session ? session->api->score_tokens(session, sources, targets, count, options, result)
                 : heddle_no_session_(result);
}

/* The forward pass over one pair. `values` are the logits that follow the start token and each
 * token of the target: float[target->count + 1][target_vocabulary]. */
static inline heddle_status heddle_logits(heddle_session *session, const heddle_tokens *source,
                                          const heddle_tokens *target, heddle_result **result) {
  return session ? session->api->logits(session, source, target, result)
                 : heddle_no_session_(result);
}

/* Gives the `tokens` of UTF-8 text, for HEDDLE_SOURCE_SIDE or HEDDLE_TARGET_SIDE. */
static inline heddle_status heddle_tokenize(heddle_session *session, const char *text, size_t size,
                                            int32_t side, heddle_result **result) {
  return session ? session->api->tokenize(session, text, size, side, result)
                 : heddle_no_session_(result);
}

/* The same with the prefix and the tags of `pair`, rather than those of the model's first. */
static inline heddle_status heddle_tokenize_for(heddle_session *session, const char *pair,
                                                const char *text, size_t size, int32_t side,
                                                heddle_result **result) {
  if (session && session->api->version >= 3)
    return session->api->tokenize_for(session, pair, text, size, side, result);
  if (result)
    *result = NULL;
  return session ? HEDDLE_UNSUPPORTED : HEDDLE_INVALID_ARGUMENT;
}

/* Gives the `text` of a target. */
static inline heddle_status heddle_detokenize(heddle_session *session, const int32_t *ids,
                                              size_t count, heddle_result **result) {
  return session ? session->api->detokenize(session, ids, count, result)
                 : heddle_no_session_(result);
}

/* ---- Reading a result. `index` is that of an input. Past the last, these give NULL. ---- */

static inline const heddle_output *heddle_result_output(const heddle_result *result, size_t index) {
  return result ? result->api->result_output(result, index) : NULL;
}

/* In order of line, and then of rank. */
static inline const heddle_output *heddle_result_candidate(const heddle_result *result,
                                                           size_t index, size_t n) {
  return result ? result->api->result_candidate(result, index, n) : NULL;
}

/* In order of line. */
static inline const heddle_notice *heddle_result_notice(const heddle_result *result, size_t index,
                                                        size_t n) {
  return result ? result->api->result_notice(result, index, n) : NULL;
}

/* The text of the first output, or "" if there is none. */
static inline const char *heddle_result_text(const heddle_result *result) {
  const heddle_output *output = heddle_result_output(result, 0);
  return output ? output->text : "";
}

/* Freeing NULL does nothing. */
static inline void heddle_result_free(heddle_result *result) {
  if (result)
    result->api->result_free(result);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
