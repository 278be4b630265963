"""What an earlier heddle wrote still builds, and its run can be continued."""

import shutil

from commands import HEDDLE, ROOT, build, succeed, translate
from trainers import read_lines, read_log, with_cache

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
CORPUS = [FIXTURE / "small.txt", FIXTURE / "capital.txt"]


def test_a_folder_of_format_1_builds(tmp_path):
    flags = ["--target", "native", "--trust-code"]
    translator = build(FIXTURE / "model", tmp_path / "capitals", *flags)
    sources, targets = map(read_lines, CORPUS)
    assert translate(translator, lines=sources) == targets


def test_a_run_of_format_1_resumes(tmp_path):
    folder = shutil.copytree(FIXTURE / "model", tmp_path / "model")
    model = [folder / "capitals.cpp", "--set", "width=8"]
    flags = ["--train", *CORPUS, "--valid", *CORPUS, "--steps", 201, "-o", folder]
    result = succeed(HEDDLE, "train", *model, *flags, env=with_cache(tmp_path))
    assert "resuming from step 200" in result.stderr
    *_, before, after = read_log(folder)
    assert after["step"] == 201
    assert abs(after["valid_loss"] - before["valid_loss"]) < 0.01


def test_a_run_of_checkpoint_format_2_resumes(tmp_path):
    folder = shutil.copytree(FIXTURE.with_name("format-2") / "model", tmp_path / "model")
    model = [folder / "capitals.cpp", "--set", "width=8", "--freeze", "table"]
    flags = ["--train", *CORPUS, "--steps", 21, "-o", folder]
    result = succeed(HEDDLE, "train", *model, *flags, env=with_cache(tmp_path))
    assert "resuming from step 20" in result.stderr
    *_, before, after = read_log(folder)
    assert after["step"] == 21
    # Only the checkpoint says that a pair is held out.
    assert abs(after["valid_loss"] - before["valid_loss"]) < 0.01
