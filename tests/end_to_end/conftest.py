"""Fixtures. A compilation takes many seconds, so each translator is built once for all tests."""

import functools
import os
import urllib.request
from pathlib import Path

import pytest

# Before they are imported, so that their assertions explain themselves too.
pytest.register_assert_rewrite("commands", "serving")

from commands import BINARIES, HEDDLE, assert_failed, build, run, split_lines  # noqa: E402
from reference import T5_SMALL  # noqa: E402
from serving import serve  # noqa: E402
from wine import exe, wine  # noqa: E402, F401


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """The definitions that the tests name must not become ones that this user trusts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_kernels():
    """Many of the tests' models have layers of the same shape, which need compiling only once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEDDLE_KERNEL_CACHE", str(BINARIES.parent / "tests/kernels"))
        yield


@pytest.fixture(scope="session")
def newstest():
    """The English side of newstest2014."""
    if not os.environ.get("HEDDLE_DATA"):
        pytest.skip("HEDDLE_DATA is not set to a folder that holds newstest2014/newstest2014.en")
    path = Path(os.environ["HEDDLE_DATA"], "newstest2014", "newstest2014.en")
    if not path.is_file():
        pytest.skip(f"there is no {path}")
    return split_lines(path.read_bytes().decode())


@pytest.fixture(scope="session")
def require_hub():
    """Skips unless the Hub serves a model. heddle is not asked, or a bug in it could skip tests."""
    endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")

    @functools.cache
    def obstacle(model):
        url = f"{endpoint}/{model}/resolve/main/config.json"
        try:
            urllib.request.urlopen(url, timeout=120).close()
        except OSError as error:
            return f"cannot reach {model} on the Hub: {error}"
        return None

    def require(model):
        if reason := obstacle(model):
            pytest.skip(reason)

    return require


@pytest.fixture(scope="session")
def english_to_german(require_hub, tmp_path_factory):
    """Builds a Hub model's translator, unless it has been built with the same flags."""

    @functools.cache
    def translator(model, *flags):
        require_hub(model)
        return build(model, tmp_path_factory.mktemp("built") / "ende", "--pair", "en-de", *flags)

    return translator


@pytest.fixture(scope="session")
def ende(english_to_german):
    """t5-small with every default: int8, for any x86-64 CPU."""
    return english_to_german(T5_SMALL)


@pytest.fixture(scope="session")
def t5_library(require_hub, tmp_path_factory):
    """t5-small with all of its pairs, for the server."""
    require_hub(T5_SMALL)
    flags = ["--pair", "all", "--emit", "library", "--target", "native"]
    return build(T5_SMALL, tmp_path_factory.mktemp("built") / "libt5.so", *flags)


@pytest.fixture(scope="module")
def server(t5_library):
    """`heddle serve` with every default."""
    with serve(t5_library) as running:
        yield running


@pytest.fixture(scope="session")
def f32_translator(english_to_german):
    return lambda model: english_to_german(model, "--precision", "f32", "--target", "native")


@pytest.fixture
def assert_refused(tmp_path_factory):
    """Checks that `heddle build` fails cleanly, both with and without an earlier output."""

    def check(model, *flags, mentions, quotes_compiler=False, env=None):
        for earlier in ({}, {"translator": b"an earlier translator"}):
            folder = tmp_path_factory.mktemp("output")
            for name, contents in earlier.items():
                (folder / name).write_bytes(contents)
            result = run(HEDDLE, "build", model, *flags, "-o", folder / "translator", env=env)
            assert_failed(result, *mentions, quotes_compiler=quotes_compiler)
            assert {path.name: path.read_bytes() for path in folder.iterdir()} == earlier

    return check
