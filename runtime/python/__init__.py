"""A model that heddle has compiled, with its weights and its tokenizer.

result = Translator().translate("The door is open.")
print(result.text, result.score, result.warnings)
"""

from ._arguments import Options
from ._results import (
    ArgumentError,
    CancelledError,
    Candidate,
    Error,
    InputError,
    Notice,
    Result,
    Score,
)
from ._translator import Translator

__all__ = [
    "ArgumentError",
    "CancelledError",
    "Candidate",
    "Error",
    "InputError",
    "Notice",
    "Options",
    "Result",
    "Score",
    "Translator",
]
