"""A mistake in a definition is reported, and at the user's own line where it has one."""

import pytest

DEFINITION = """\
#include <heddle/heddle.h>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
using namespace heddle;

Tensor define(Model &model) {
  Tensor table = parameter("embedding", {50, 16}, {.deviation = 1});
  Tensor x = embed(table, model.source());
  Tensor y = embed(table, model.target());
  MISTAKE
  y = y + attention(y, x, x, {.heads = 2});
  return linear(y, table);
}
HEDDLE_MODEL(define)
"""
PLACE = f"my_model.cpp:{DEFINITION.splitlines().index('  MISTAKE') + 1}:"


@pytest.fixture
def assert_reported(assert_refused, tmp_path):
    def check(mistake, *mentions, **options):
        path = tmp_path / "my_model.cpp"
        path.write_text(DEFINITION.replace("MISTAKE", mistake))
        assert_refused(path, "--seed", 1, "--target", "native", mentions=mentions, **options)

    return check


def test_a_shape_mismatch(assert_reported):
    assert_reported('y = y + linear("wider", y, 24);', PLACE, "24")


def test_heads_that_do_not_divide_the_width(assert_reported):
    assert_reported("y = attention(y, y, y, {.heads = 5, .mask = Mask::Causal});", PLACE, "heads")


def test_a_decoder_that_looks_ahead(assert_reported):
    assert_reported("y = attention(y, y, y, {.heads = 2, .mask = Mask::None});", PLACE, "later")


def test_a_definition_that_does_not_compile(assert_reported):
    assert_reported("y = undeclared(y);", PLACE, "undeclared", quotes_compiler=True)


@pytest.mark.parametrize("mistake", ["std::raise(SIGSEGV);", "std::abort();", "std::exit(0);"])
def test_a_definition_that_never_returns(assert_reported, mistake):
    assert_reported(mistake, "my_model.cpp")


def test_a_definition_that_throws(assert_reported):
    assert_reported('throw std::runtime_error("out of ideas");', "out of ideas")


def test_a_file_that_names_no_model(assert_refused, tmp_path):
    (tmp_path / "empty.cpp").write_text("#include <heddle/heddle.h>\n")
    assert_refused(tmp_path / "empty.cpp", "--seed", 1, mentions=["HEDDLE_MODEL"])


def test_a_file_that_does_not_exist(assert_refused, tmp_path):
    assert_refused(tmp_path / "absent.cpp", "--seed", 1, mentions=["absent.cpp"])
