"""heddle's C API, as ctypes sees it. The declarations follow those of Api.h, in its order."""

import ctypes as c
from pathlib import Path

Status = c.c_int32
Handle = c.c_void_p

INVALID_ARGUMENT, OUT_OF_MEMORY, REJECTED, CANCELLED = 2, 3, 4, 5
NONE, MODEL_DEFAULT = -1, -1000


class Text(c.Structure):
    _fields_ = (("data", c.c_char_p), ("size", c.c_size_t))


class Tokens(c.Structure):
    _fields_ = (("ids", c.POINTER(c.c_int32)), ("count", c.c_size_t))


class SessionOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("threads", c.c_int32),
        ("batch_size", c.c_int32),
        ("error", c.c_void_p),
        ("error_capacity", c.c_size_t),
    )


TextCallback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, c.c_void_p, c.c_size_t)
ProgressCallback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, c.c_size_t, c.c_size_t)


class Options(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("beam_size", c.c_int32),
        ("n_best", c.c_int32),
        ("max_length", c.c_int32),
        ("length_penalty", c.c_float),
        ("raw", c.c_int32),
        ("fail_on", c.c_int32),
        ("on_text", TextCallback),
        ("user", c.c_void_p),
        ("skip_scores", c.c_int32),
        ("paper_length_penalty", c.c_int32),
        ("target_prefix", Text),
        ("min_length", c.c_int32),
        ("no_repeat_ngram", c.c_int32),
        ("repetition_penalty", c.c_float),
        ("no_model_bans", c.c_int32),
        ("first_token", c.POINTER(c.c_int32)),
        ("last_token", c.POINTER(c.c_int32)),
        ("banned", c.POINTER(Tokens)),
        ("banned_count", c.c_size_t),
        ("temperature", c.c_float),
        ("top_p", c.c_float),
        ("top_k", c.c_int64),
        ("seed", c.c_uint64),
        ("request", Handle),
        ("pair", c.c_char_p),
        ("beam_margin", c.c_double),
        ("format", c.c_char_p),
        ("file_name", c.c_char_p),
        ("glossary", c.c_char_p),
        ("memories", c.POINTER(c.c_char_p)),
        ("memory_count", c.c_size_t),
        ("on_progress", ProgressCallback),
        ("is_decoded", c.c_int32),
        ("no_splitting", c.c_int32),
        ("output_name", c.c_char_p),
    )


class Output(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("text", c.POINTER(c.c_char)),
        ("text_size", c.c_size_t),
        ("tokens", c.POINTER(c.c_int32)),
        ("token_count", c.c_size_t),
        ("values", c.POINTER(c.c_float)),
        ("value_count", c.c_size_t),
        ("score", c.c_double),
        ("line", c.c_int64),
        ("rank", c.c_int64),
    )


class Notice(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("code", c.c_char_p),
        ("message", c.c_char_p),
        ("line", c.c_int64),
        ("is_error", c.c_int64),
    )


class Info(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("about", c.POINTER(c.c_char)),
        ("about_size", c.c_size_t),
        ("source_vocabulary", c.c_int32),
        ("target_vocabulary", c.c_int32),
        ("start_token", c.c_int32),
        ("end_token", c.c_int32),
        ("max_length", c.c_int32),
        ("has_tokenizer", c.c_int32),
    )


_Size, _Out = c.c_size_t, c.POINTER(Handle)
_Texts, _Tokens, _Options = c.POINTER(Text), c.POINTER(Tokens), c.POINTER(Options)


class Table(c.Structure):
    """ctypes releases the GIL for each of these. Those that go unused are plain pointers."""

    _fields_ = (
        ("version", c.c_int64),
        ("describe", c.CFUNCTYPE(Status, Handle, c.POINTER(Info))),
        ("open_session", c.CFUNCTYPE(Status, Handle, c.POINTER(SessionOptions), _Out)),
        ("close_session", c.CFUNCTYPE(Status, Handle)),
        ("error", c.CFUNCTYPE(c.c_char_p, Handle)),
        ("cancel", c.CFUNCTYPE(Status, Handle)),
        ("translate", c.CFUNCTYPE(Status, Handle, _Texts, _Size, _Options, _Out)),
        ("translate_tokens", c.c_void_p),
        ("score", c.CFUNCTYPE(Status, Handle, _Texts, _Texts, _Size, _Options, _Out)),
        ("score_tokens", c.c_void_p),
        ("logits", c.CFUNCTYPE(Status, Handle, _Tokens, _Tokens, _Out)),
        ("tokenize", c.c_void_p),
        ("detokenize", c.CFUNCTYPE(Status, Handle, c.POINTER(c.c_int32), _Size, _Out)),
        ("result_output", c.CFUNCTYPE(c.POINTER(Output), Handle, _Size)),
        ("result_candidate", c.CFUNCTYPE(c.POINTER(Output), Handle, _Size, _Size)),
        ("result_notice", c.CFUNCTYPE(c.POINTER(Notice), Handle, _Size, _Size)),
        ("result_free", c.CFUNCTYPE(None, Handle)),
        ("request_new", c.CFUNCTYPE(Status, _Out)),
        ("request_cancel", c.CFUNCTYPE(None, Handle)),
        ("request_free", c.CFUNCTYPE(None, Handle)),
        ("pair_name", c.CFUNCTYPE(_Size, Handle, _Size, c.c_char_p, _Size)),
        (
            "tokenize_for",
            c.CFUNCTYPE(Status, Handle, c.c_char_p, c.c_char_p, _Size, c.c_int32, _Out),
        ),
    )


# ctypes loads a library with its symbols private, so other models' packages do not see this one's.
_get_model = c.CDLL(str(Path(__file__).resolve().with_name("libtranslator.so"))).translator_model
_get_model.restype = c.POINTER(c.POINTER(Table))
model = _get_model()
table: Table = model.contents.contents


def describe() -> Info:
    info = Info(size=c.sizeof(Info))
    table.describe(model, info)
    return info


def pair_names() -> list[str]:
    names: list[str] = []
    while length := table.pair_name(model, len(names), None, 0):
        name = c.create_string_buffer(length + 1)
        table.pair_name(model, len(names), name, len(name))
        names.append(name.value.decode())
    return names
