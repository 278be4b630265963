"""Translates with a compiled model from Python, through ctypes alone.

heddle build google-t5/t5-small --pair en-de --emit library -o libende.so
python3 translate.py ./libende.so ende_model "The weather is nice today."
"""

import ctypes as c
import sys
import weakref

# The header's heddle_* functions are inline, so a binding uses the table that they use. These
# declarations follow the header's; a struct that is only read may stop at the last field needed.
Status = c.c_int32
Handle = c.c_void_p


class Text(c.Structure):
    _fields_ = (("data", c.c_char_p), ("size", c.c_size_t))


class SessionOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("threads", c.c_int32),
        ("batch_size", c.c_int32),
        ("error", c.c_void_p),
        ("error_capacity", c.c_size_t),
    )


class Output(c.Structure):
    _fields_ = (("size", c.c_size_t), ("text", c.c_void_p), ("text_size", c.c_size_t))


class Notice(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("code", c.c_char_p),
        ("message", c.c_char_p),
        ("line", c.c_int64),
    )


class Api(c.Structure):
    _fields_ = (
        ("version", c.c_int64),
        ("describe", c.c_void_p),
        ("open_session", c.CFUNCTYPE(Status, Handle, c.POINTER(SessionOptions), c.POINTER(Handle))),
        ("close_session", c.CFUNCTYPE(Status, Handle)),
        ("error", c.CFUNCTYPE(c.c_char_p, Handle)),
        ("cancel", c.c_void_p),
        (
            "translate",
            c.CFUNCTYPE(Status, Handle, c.POINTER(Text), c.c_size_t, c.c_void_p, c.POINTER(Handle)),
        ),
        ("translate_tokens", c.c_void_p),
        ("score", c.c_void_p),
        ("score_tokens", c.c_void_p),
        ("logits", c.c_void_p),
        ("tokenize", c.c_void_p),
        ("detokenize", c.c_void_p),
        ("result_output", c.CFUNCTYPE(c.POINTER(Output), Handle, c.c_size_t)),
        ("result_candidate", c.c_void_p),
        ("result_notice", c.CFUNCTYPE(c.POINTER(Notice), Handle, c.c_size_t, c.c_size_t)),
        ("result_free", c.CFUNCTYPE(None, Handle)),
    )


class Session:
    """For one thread at a time. Python's other threads run while it translates."""

    def __init__(self, library: str, function: str, threads: int = 0) -> None:
        get_model = c.CDLL(library)[function]
        get_model.restype = c.POINTER(c.POINTER(Api))
        model = get_model()
        self.api = model.contents.contents

        error = c.create_string_buffer(256)
        options = SessionOptions(
            c.sizeof(SessionOptions), threads, 0, c.addressof(error), len(error)
        )
        self.handle = Handle()
        if self.api.open_session(model, options, self.handle):
            raise RuntimeError(error.value.decode(errors="replace"))
        weakref.finalize(self, self.api.close_session, self.handle)

    def translate(self, texts: list[str]) -> list[str]:
        """Translates a batch, and reports its warnings on standard error."""
        encoded = [text.encode() for text in texts]
        batch = (Text * len(texts))(*(Text(data, len(data)) for data in encoded))
        result = Handle()
        if self.api.translate(self.handle, batch, len(batch), None, result):
            raise RuntimeError(self.api.error(self.handle).decode(errors="replace"))
        try:
            return [self._read(result, index) for index in range(len(texts))]
        finally:
            self.api.result_free(result)

    def _read(self, result: Handle, index: int) -> str:
        n = 0
        while notice := self.api.result_notice(result, index, n):
            line, message = notice.contents.line, notice.contents.message.decode()
            print(f"warning: text {index + 1}, line {line}: {message}", file=sys.stderr)
            n += 1
        output = self.api.result_output(result, index).contents
        return c.string_at(output.text, output.text_size).decode()


if __name__ == "__main__":
    library, function, *texts = sys.argv[1:]
    for translation in Session(library, function).translate(texts):
        print(translation)
