"""Cases of raw text that are kept outside the project, with their own runner."""

import os
import sys
from pathlib import Path

import pytest
from commands import succeed


def test_t5_small_passes_every_case(request):
    if not os.environ.get("HEDDLE_TEXT_CASES"):
        pytest.skip("HEDDLE_TEXT_CASES is not set to a folder that holds text_cases.{py,jsonl}")
    folder = Path(os.environ["HEDDLE_TEXT_CASES"])
    translator = request.getfixturevalue("ende")
    succeed(sys.executable, folder / "text_cases.py", folder / "text_cases.jsonl", "--", translator)
