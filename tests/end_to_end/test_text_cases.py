"""Raw text as people have it, through t5-small. text_cases/run.py describes the cases' fields."""

import sys
from pathlib import Path

import pytest
from commands import succeed

CASES = Path(__file__).parent / "text_cases"


@pytest.mark.parametrize("name", ["lines", "markup", "prose"])
def test_t5_small_passes_every_case(ende, name):
    succeed(sys.executable, CASES / "run.py", CASES / f"{name}.jsonl", "--", ende)
