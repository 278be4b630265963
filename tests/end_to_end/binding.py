"""A compiled library from Python, so that one build serves for tokens, logits and text."""

import ctypes as c
import sys

import numpy as np
from commands import ROOT, build

sys.path.append(str(ROOT / "samples" / "python"))
import translate as sample

SOURCE, TARGET = 0, 1


class Tokens(c.Structure):
    _fields_ = (("ids", c.POINTER(c.c_int32)), ("count", c.c_size_t))

    def __init__(self, ids):
        super().__init__((c.c_int32 * len(ids))(*ids), len(ids))


class Options(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        *((name, c.c_int32) for name in ("beam_size", "n_best", "max_length")),
        ("length_penalty", c.c_float),
        *((name, c.c_int32) for name in ("raw", "fail_on")),
        *((name, c.c_void_p) for name in ("on_text", "user")),
    )


class Output(sample.Output):
    _fields_ = (
        ("tokens", c.POINTER(c.c_int32)),
        ("token_count", c.c_size_t),
        ("values", c.POINTER(c.c_float)),
        ("value_count", c.c_size_t),
    )

    def read_text(self):
        return c.string_at(self.text, self.text_size).decode()


class Library(sample.Session):
    def __init__(self, folder, model, *flags, precision="f32"):
        usual = ("--emit", "library", "--precision", precision, "--target", "native")
        super().__init__(str(build(model, folder / "libtest.so", *usual, *flags)), "test_model")

    def call(self, name, read, *arguments, outputs=1):
        function = c.cast(getattr(self.api, name), c.CFUNCTYPE(sample.Status))
        result = sample.Handle()
        if function(self.handle, *arguments, c.byref(result)):
            raise RuntimeError(self.api.error(self.handle).decode())
        pointers = [self.api.result_output(result, index) for index in range(outputs)]
        values = [read(c.cast(pointer, c.POINTER(Output)).contents) for pointer in pointers]
        self.api.result_free(result)
        return values

    def tokenize(self, text, side=SOURCE):
        data = text.encode()
        size = c.c_size_t(len(data))
        return self.call("tokenize", lambda out: out.tokens[: out.token_count], data, size, side)[0]

    def detokenize(self, ids):
        array = (c.c_int32 * len(ids))(*ids)
        return self.call("detokenize", Output.read_text, array, c.c_size_t(len(ids)))[0]

    def logits(self, source, target):
        """[1 + target tokens, vocabulary]"""

        def read(output):
            return np.ctypeslib.as_array(output.values, [output.value_count]).copy()

        [values] = self.call("logits", read, c.byref(Tokens(source)), c.byref(Tokens(target)))
        return values.reshape(1 + len(target), -1)

    def greedy(self, lines, max_length, raw=True):
        texts = (sample.Text * len(lines))(*((line.encode(), len(line.encode())) for line in lines))
        options = Options(c.sizeof(Options), 1, 1, max_length, 1, raw)
        arguments = texts, c.c_size_t(len(lines)), c.byref(options)
        return self.call("translate", Output.read_text, *arguments, outputs=len(lines))
