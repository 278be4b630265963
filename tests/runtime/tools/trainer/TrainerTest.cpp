// Runs the trainer's `main`, linked with the fake program, as a user would.

#include "runtime/support/Safetensors.h"
#include "tests/runtime/support/TestFiles.h"
#include "tests/runtime/training/FakeTraining.h"

#include <sys/wait.h>

#include <random>
#include <sstream>

namespace heddle::runtime {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// `train` has epochs of about 12 steps. `start` runs it in the background, for as long as it is
/// let, and returns once it has logged a step.
constexpr const char *prelude = R"(
flags=(--train train.src train.tgt --batch-tokens 100 --warmup 5 --learning-rate 0.3)
valid='--valid valid.src valid.tgt --validate-every 7 --average 3'
trainer() { timeout 60 "$program" "$@"; }
train() { trainer "${flags[@]}" "$@"; }
start() {
  "$program" "${flags[@]}" --max-time 30s --patience 0 --report-every 1 -o "$@" &
  for _ in {1..3000}; do [[ -s $1/log.jsonl ]] && break; sleep 0.01; done
}
last_step() { sed -nE 's/.*"step":([0-9]+),.*/\1/p' "$1/log.jsonl" | tail -1; }
)";

class TrainerCommand : public testing::Test {
protected:
  TrainerCommand() {
    writeCorpus("train", 150);
    writeCorpus("valid", 20);
  }

  /// Word w translates to 23 - w.
  void writeCorpus(const std::string &name, int pairs) const {
    std::mt19937 random(pairs);
    std::string source, target;
    for (int pair = 0; pair < pairs; ++pair)
      for (unsigned left = 4 + (random() % 6); left > 0; --left) {
        const unsigned word = 2 + (random() % 20);
        source += fmt::format("{}{}", word, left > 1 ? ' ' : '\n');
        target += fmt::format("{}{}", 23 - word, left > 1 ? ' ' : '\n');
      }
    folder.write(name + ".src", source);
    folder.write(name + ".tgt", target);
  }

  /// Runs a bash script, up to the first command that fails.
  int run(const std::string &script) {
    folder.write("script", fmt::format("program='{}'{}{}", HEDDLE_FAKE_TRAINER, prelude, script));
    const std::string command =
        fmt::format("cd '{}' && bash -e script </dev/null >output 2>&1", folder.path.string());
    const int status = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
    output = read("output");
    return WEXITSTATUS(status);
  }

  [[nodiscard]] std::string read(const std::string &name) const {
    return test::readFile(folder.path / name);
  }

  [[nodiscard]] std::vector<json> logOf(const std::string &run) const {
    std::vector<json> entries;
    std::istringstream lines(read(run + "/log.jsonl"));
    for (std::string line; std::getline(lines, line);)
      entries.push_back(json::parse(line));
    return entries;
  }

  [[nodiscard]] std::vector<int> stepsLogged(const std::string &run) const {
    std::vector<int> steps;
    for (const json &entry : logOf(run))
      steps.push_back(entry["step"]);
    return steps;
  }

  [[nodiscard]] std::map<std::string, std::string> contentsOf(const std::string &name) const {
    std::map<std::string, std::string> contents;
    for (const fs::path &path : fs::recursive_directory_iterator(folder.path / name))
      if (is_regular_file(path))
        contents[path.filename()] = test::readFile(path);
    return contents;
  }

  [[nodiscard]] std::vector<std::string> namesIn(const std::string &name) const {
    std::vector<std::string> names;
    for (const auto &[file, bytes] : contentsOf(name))
      names.push_back(file);
    return names;
  }

  [[nodiscard]] bool sameModel(const std::string &a, const std::string &b) const {
    const std::string model = read(a + "/model.safetensors");
    return !model.empty() && model == read(b + "/model.safetensors");
  }

  test::ScratchFolder folder;
  std::string output;
};

TEST_F(TrainerCommand, LearnsAndLeavesAModelFolder) {
  ASSERT_EQ(run("train $valid --steps 30 --report-every 10 -o a"), 0) << output;
  EXPECT_THAT(output, AllOf(HasSubstr("tokens/s"), HasSubstr("left\n"), Not(HasSubstr("\r"))));

  const Safetensors model(folder.path / "a/model.safetensors");
  EXPECT_EQ(model.metadata().at("format"), "pt");
  EXPECT_THAT(model.tensors().at("table").shape, ElementsAre(24, 24));
  EXPECT_THAT(model.tensors().at("bias").shape, ElementsAre(24));
  EXPECT_EQ(read("a/config.json"), "{\"model_type\": \"fake\"}\n");
  EXPECT_THAT(read("a/learning-curve.svg"), AllOf(HasSubstr("<polyline"), HasSubstr("BLEU")));

  EXPECT_THAT(stepsLogged("a"), ElementsAre(7, 10, 14, 20, 21, 28, 30));
  const json first = logOf("a").front(), last = logOf("a").back();
  EXPECT_LT(last["loss"], first["loss"].get<double>() / 2);
  EXPECT_NEAR(first["target_tokens"], 670, 30);
  EXPECT_GT(last["seconds"], first["seconds"]);
  EXPECT_EQ(last["valid_bleu"], 100);
}

TEST_F(TrainerCommand, ResumesBitForBitWhereverItStopped) {
  for (const std::string flags : {"", "$valid"}) {
    ASSERT_EQ(run(fmt::format("rm -rf a b; train {0} --steps 40 -o a\n"
                              "for steps in 1 12 14 17 39 40 40; do\n"
                              "  train {0} --steps $steps --threads $((1 + steps % 2)) -o b\n"
                              "done",
                              flags)),
              0)
        << output;
    EXPECT_THAT(output, HasSubstr("resuming from step 17"));
    EXPECT_TRUE(sameModel("a", "b")) << flags;
  }
  ASSERT_EQ(run("train $valid --steps 40 --seed 2 -o c"), 0);
  EXPECT_FALSE(sameModel("a", "c"));
}

TEST_F(TrainerCommand, AResumedRunKeepsItsRecipeButNotItsLimits) {
  ASSERT_EQ(run(R"(more='--seed 7 --adam-betas 0.8 0.9 --weight-decay 0.1 --report-every 1'
                   train $more --epochs 2 -o a
                   train $more --steps 5 -o b
                   trainer --train train.src train.tgt --epochs 2 -o b)"),
            0)
      << output;
  EXPECT_TRUE(sameModel("a", "b"));
  EXPECT_EQ(stepsLogged("a"), stepsLogged("b"));

  // A flag changes the recipe from then on.
  ASSERT_EQ(run(R"(trainer --train train.src train.tgt --warmup 0 --steps 40 -o b
                   trainer --train train.src train.tgt --steps 41 -o b)"),
            0)
      << output;
  EXPECT_EQ(logOf("b").back()["learning_rate"], 0.3);
}

TEST_F(TrainerCommand, AccumulatingEqualsALargerBatch) {
  ASSERT_EQ(run("train --steps 9 -o a; flags[4]=25; train --accumulate 4 --steps 9 -o b"), 0);
  EXPECT_TRUE(sameModel("a", "b"));
}

TEST_F(TrainerCommand, KeepsTheBestModelAndStopsEarly) {
  // The more that is learnt, the worse these wrong translations look.
  const std::string wrong = "train --valid valid.src valid.src --validate-every 4 --patience 3";
  ASSERT_EQ(run(wrong + " -o a; train --steps 4 -o first"), 0) << output;
  EXPECT_THAT(output, HasSubstr("step 16: stopping early"));
  EXPECT_TRUE(sameModel("a", "first"));

  // Step 2 is better still, but an unbroken run never sees it.
  ASSERT_EQ(run(fmt::format("{0} --steps 2 -o b; {0} --steps 10 -o b; {0} -o b", wrong)), 0);
  EXPECT_THAT(output, HasSubstr("step 16: stopping early"));
  EXPECT_TRUE(sameModel("b", "first"));
}

TEST_F(TrainerCommand, EndsByEpochsByTimeOrByItself) {
  ASSERT_EQ(run("train --epochs 2 -o a; train --max-time 0.05s -o b; train -o c"), 0) << output;
  EXPECT_EQ(logOf("a").back()["epoch"], 2);
  EXPECT_THAT(output, HasSubstr("reached --max-time"));
  EXPECT_NEAR(stepsLogged("c").back(), 2000, 200);
}

TEST_F(TrainerCommand, KeepsTwoCheckpointsAndOnlyTheWeightsTheyNeed) {
  folder.write("a/training/trainer", "not the trainer's to delete");
  folder.write("a/training/snapshot-000000003.safetensors.heddle-partial", "left by a crash");
  ASSERT_EQ(run("train $valid --steps 36 -o a"), 0) << output;
  EXPECT_THAT(namesIn("a/training"),
              ElementsAre("best-000000035.safetensors", "checkpoint-000000035.safetensors",
                          "checkpoint-000000036.safetensors", "files.json",
                          "snapshot-000000021.safetensors", "snapshot-000000028.safetensors",
                          "snapshot-000000035.safetensors", "trainer"));
}

TEST_F(TrainerCommand, FallsBackFromADamagedCheckpoint) {
  ASSERT_EQ(run("train $valid --steps 40 -o a"), 0);
  for (const std::string damage : {"truncate -s 4000 $file", "truncate -s 0 $file",
                                   R"(sed -i 's/step\\":17/step\\":18/' $file)",
                                   "printf oops | dd bs=1 seek=5000 conv=notrunc of=$file"}) {
    ASSERT_EQ(run(fmt::format("rm -rf b; train $valid --steps 17 -o b\n"
                              "file=b/training/checkpoint-000000017.safetensors; {}\n"
                              "printf '{{\"step\":1' >>b/log.jsonl\n"
                              "train $valid --steps 40 -o b",
                              damage)),
              0)
        << output;
    EXPECT_THAT(output, AllOf(HasSubstr("damaged checkpoint"), HasSubstr("resuming from step 14")));
    EXPECT_TRUE(sameModel("a", "b")) << damage;
    EXPECT_EQ(stepsLogged("a"), stepsLogged("b"));
  }
}

TEST_F(TrainerCommand, GoesOnWithoutDamagedSnapshotsButNotWithoutCheckpoints) {
  ASSERT_EQ(run("train $valid --steps 17 -o a; truncate -s 99 a/training/{best,snapshot}-*14.*\n"
                "train $valid --steps 30 -o a"),
            0);
  EXPECT_THAT(output, HasSubstr("going on without damaged weights: a/training/snapshot-"));
  const std::string model = read("a/model.safetensors");
  EXPECT_EQ(run("truncate -s 99 a/training/checkpoint-*; train $valid --steps 40 -o a"), 1);
  EXPECT_THAT(output, HasSubstr("every checkpoint in a/training is damaged"));
  EXPECT_EQ(read("a/model.safetensors"), model);
}

TEST_F(TrainerCommand, RefusesALaterFormat) {
  EXPECT_EQ(run(R"(train --steps 5 -o a
                   sed -i 's/"heddle_checkpoint":"2"/"heddle_checkpoint":"3"/' a/training/*5.*
                   train --steps 9 -o a)"),
            1);
  EXPECT_THAT(output,
              HasSubstr("is in checkpoint format 3, and this trainer reads up to format 2"));
}

TEST_F(TrainerCommand, LosesNothingWhenTheDiskIsFull) {
  ASSERT_EQ(run("train --steps 40 -o a; train --steps 10 -o b; train --steps 17 -o b"), 0);
  const auto before = contentsOf("b/training");
  // Room for any file but a checkpoint.
  EXPECT_EQ(run("ulimit -f 5; train --steps 40 -o b"), 1);
  EXPECT_THAT(output, HasSubstr("cannot write b/training/checkpoint-000000040.safetensors"));
  EXPECT_TRUE(contentsOf("b/training") == before);
  ASSERT_EQ(run("train --steps 40 -o b"), 0);
  EXPECT_TRUE(sameModel("a", "b"));
}

TEST_F(TrainerCommand, SavesOnASignal) {
  for (const std::string signal : {"INT", "TERM"}) {
    ASSERT_EQ(run(fmt::format("rm -rf a b; start a; kill -{} $!; wait $!\n"
                              "train --steps $(last_step a) -o b",
                              signal)),
              0)
        << output;
    EXPECT_THAT(output, HasSubstr("interrupted"));
    EXPECT_TRUE(sameModel("a", "b"));
  }
}

TEST_F(TrainerCommand, ResumesAfterBeingKilledAtAnyMoment) {
  // Saving at every step makes it likely that a file is half written.
  ASSERT_EQ(run(R"(for delay in 0 0.003 0.007 0.011 0.013 0.017 0.019 0.023 0.029 0.031; do
                     start a $valid --save-every 1; sleep $delay; kill -KILL $!; wait $! || true
                   done
                   steps=$(($(last_step a) + 10))
                   train $valid --patience 0 --report-every 1 --steps $steps -o a
                   train $valid --patience 0 --report-every 1 --steps $steps -o b)"),
            0)
      << output;
  EXPECT_THAT(output, AllOf(HasSubstr("resuming"), Not(HasSubstr("damaged"))));
  EXPECT_TRUE(sameModel("a", "b"));
  EXPECT_EQ(stepsLogged("a"), stepsLogged("b"));
}

TEST_F(TrainerCommand, StopsAtANumberThatIsNotFinite) {
  // Each pair is a step, and the eighth is spoilt.
  const std::string train = "flags[4]=1; train --no-shuffle --save-every 3";
  ASSERT_EQ(run(train + " --steps 6 -o good"), 0);
  for (const auto &[token, what] : {std::pair(learnable::spoilsLoss, "loss"),
                                    std::pair(learnable::spoilsGradient, "gradient")}) {
    EXPECT_EQ(run(fmt::format("rm -rf a; sed -i '8s/.*/{}/' train.src; {} -o a", token, train)), 1);
    EXPECT_THAT(output, AllOf(HasSubstr(fmt::format("step 8: the {} is not finite", what)),
                              HasSubstr("checkpoint, of step 6, is kept")));
    EXPECT_THAT(namesIn("a/training"),
                ElementsAre("checkpoint-000000003.safetensors", "checkpoint-000000006.safetensors",
                            "files.json"));
    EXPECT_TRUE(sameModel("a", "good"));
  }
}

TEST_F(TrainerCommand, RefusesToContinueAnotherRun) {
  ASSERT_EQ(run("train --steps 5 -o a"), 0);
  const auto before = contentsOf("a");
  for (const auto &[command, cause] : std::map<std::string, std::string>{
           {"train --seed 7", "its --seed is 1, not 7"},
           {"train --accumulate 2", "is 100, not 200"},
           {"train --no-shuffle", "started without --no-shuffle"},
           {"train $valid", "started without --valid"},
           {"train --max-length 8", "had 150 pairs within --max-length, and now has"},
           {"flags[2]=train.src; train", "the --train corpus has other text"}}) {
    EXPECT_EQ(run(command + " --steps 9 -o a"), 1);
    EXPECT_THAT(output, HasSubstr(cause));
    EXPECT_TRUE(contentsOf("a") == before);
  }
  EXPECT_EQ(run("gzip train.src; flags[1]=train.src.gz; flags[8]=0.01\n"
                "train --steps 9 --cooldown 2 --save-every 2 --patience 1 -o a"),
            0);
  EXPECT_THAT(output, HasSubstr("resuming from step 5"));
}

TEST_F(TrainerCommand, RefusesToContinueWithAnotherOption) {
  ASSERT_EQ(run("train --steps 5 -o a; sed -i s/fake/other/ a/config.json"), 0);
  const auto before = contentsOf("a");
  EXPECT_EQ(run("train --steps 9 -o a"), 1);
  EXPECT_THAT(output, HasSubstr(R"(has model_type = "other", not "fake")"));
  EXPECT_TRUE(contentsOf("a") == before);
}

TEST_F(TrainerCommand, LeavesAloneAFolderThatIsNotItsOwn) {
  for (const fs::path name :
       {"model.safetensors", "config.json", "learning-curve.svg", "log.jsonl", "scores.json",
        "training/held-out.jsonl", "training/files.json", "training/best-000000007.safetensors"}) {
    remove_all(folder.path / "b");
    folder.write("b" / name, "precious");
    EXPECT_EQ(run("train --steps 1 -o b"), 1);
    EXPECT_THAT(output, HasSubstr("already holds " + name.string()));
    EXPECT_THAT(contentsOf("b"), ElementsAre(std::pair(name.filename().string(), "precious")));
  }
  EXPECT_EQ(run("start a; trap 'kill $!; wait' EXIT; train --steps 1 -o a"), 1);
  EXPECT_THAT(output, HasSubstr("another trainer is at work in a"));
}

TEST_F(TrainerCommand, LeavesAloneFilesWithNamesLikeItsOwn) {
  const std::array names{"a/log.jsonl.partial", "a/training/best-1.safetensors"};
  for (const char *name : names)
    folder.write(name, "precious");
  ASSERT_EQ(run("train $valid --steps 9 -o a"), 0) << output;
  for (const char *name : names)
    EXPECT_EQ(read(name), "precious");
}

TEST_F(TrainerCommand, DoesNotResumeOverFilesThatTheUserHasPutThere) {
  ASSERT_EQ(run("train $valid --steps 5 -o a"), 0) << output;
  for (const std::string name : {"a/learning-curve.svg", "a/scores.json", "a/config.json"}) {
    folder.write(name, R"({"mine": true})");
    const auto before = contentsOf("a");
    EXPECT_EQ(run("train $valid --steps 9 -o a"), 1);
    EXPECT_THAT(output, HasSubstr(name + " is not as the run wrote it"));
    EXPECT_TRUE(contentsOf("a") == before);
    remove(folder.path / name);
  }
  EXPECT_EQ(run("train $valid --steps 9 -o a"), 0) << output;
}

TEST_F(TrainerCommand, StoresWhereTheHeldOutPairsAreAndNotTheirText) {
  ASSERT_EQ(run(R"({ printf 'source\ttarget\n5\t\n'; paste train.src train.tgt; } >both.tsv
                   trainer --train both.tsv --hold-out 9 --steps 3 -o a
                   sed -E 's/.*"line":([0-9]+).*/\1p/' a/training/held-out.jsonl >listed
                   sed -nf listed both.tsv >held.tsv
                   tr p d <listed | sed -f - both.tsv >rest.tsv
                   trainer --train rest.tsv --valid held.tsv --steps 3 -o b)"),
            0)
      << output;
  EXPECT_EQ(logOf("a").back()["valid_loss"], logOf("b").back()["valid_loss"]);
  std::istringstream lines(read("a/training/held-out.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    const int number = json::parse(line).at("line");
    EXPECT_EQ(json::parse(line), (json{{"line", number}, {"pair", number - 1}}));
  }
}

TEST_F(TrainerCommand, StopsEarlyOnPairsThatItHeldOutOnlyIfTheRunHasNoGivenLength) {
  writeCorpus("train", 300);
  const std::string stuck = "flags[8]=0; train --validate-every 1 ";
  ASSERT_EQ(run(stuck + "--steps 30 -o a"), 0) << output;
  EXPECT_THAT(output, HasSubstr("step 30: reached --steps"));
  for (const std::string flags : {"", "--steps 30 --hold-out 15", "--steps 30 --patience 10"}) {
    ASSERT_EQ(run(fmt::format("rm -r a; {}{} -o a", stuck, flags)), 0) << output;
    EXPECT_THAT(output, HasSubstr("step 15: stopping early")) << flags;
  }
  // A resumed run keeps the patience that it was given.
  ASSERT_EQ(run(stuck + "--steps 5 --patience 10 -o b"), 0) << output;
  ASSERT_EQ(run(stuck + "--steps 30 -o b"), 0) << output;
  EXPECT_THAT(output, HasSubstr("stopping early"));
}

TEST_F(TrainerCommand, ScoresTheAverageWhereThatIsWhatItPublishes) {
  // At this rate the weights of step 22 have overshot, but their mean with those of 13 is good.
  const std::string wild = "flags[6]=0; flags[8]=10; train --valid valid.src valid.tgt "
                           "--validate-every 13 --steps 22 --beam-size 1";
  ASSERT_EQ(run(wild + " --average 1 -o plain; " + wild + " -o a"), 0) << output;
  EXPECT_LT(logOf("plain").back()["valid_bleu"], 90);
  EXPECT_THAT(output, HasSubstr("a holds the average of 2 snapshots up to step 22"));
  EXPECT_NEAR(json::parse(read("a/scores.json"))["sets"][0]["after"]["bleu"], 100, 1e-6);
}

TEST_F(TrainerCommand, CoolsDownOverTheEpochs) {
  ASSERT_EQ(run("flags[6]=0; train --epochs 2 --cooldown 50% --report-every 1 -o a"), 0) << output;
  std::istringstream log(read("a/log.jsonl"));
  double epoch = 0;
  for (std::string line; std::getline(log, line);) {
    const json report = json::parse(line);
    // The log's epochs count tokens, and the cooldown's count pairs.
    EXPECT_NEAR(report["learning_rate"], 0.3 * std::min(1.0, 2 - epoch), 0.015) << line;
    epoch = report["epoch"];
  }
  EXPECT_EQ(epoch, 2);
}

TEST_F(TrainerCommand, DropsPairsAsPairs) {
  ASSERT_EQ(run("train --steps 20 -o a"), 0);
  const std::string endless = "2 3 4 5 6 7 8 9 2 3 4 5 6 7 8 9 2 3 4 5 6 7 8 9 2 3 4 5 6 7 8 9";
  folder.write("train.src", "\n5 6\n5\n" + endless + "\n7\n" + read("train.src"));
  folder.write("train.tgt", "5 6\n \n\n7\n" + endless + "\n" + read("train.tgt"));
  ASSERT_EQ(run("train --steps 20 -o b"), 0);
  EXPECT_THAT(output, HasSubstr("dropped 3 empty and 2 too long (over 32 tokens)"));
  EXPECT_TRUE(sameModel("a", "b"));
}

TEST_F(TrainerCommand, HoldsPairsOutOfALargerCorpusAndScoresAtTheEnd) {
  writeCorpus("train", 300);
  ASSERT_EQ(run("paste valid.src valid.src >wrong.tsv\n"
                "train --steps 40 --test $PWD/wrong.tsv --test valid.src valid.tgt -o a"),
            0)
      << output;
  EXPECT_THAT(output, AllOf(HasSubstr("training set: 285 pairs"), HasSubstr("BLEU 100.00")));
  const json sets = json::parse(read("a/scores.json"))["sets"];
  EXPECT_EQ(sets[0]["pairs"], 15);
  EXPECT_EQ(sets[1]["name"], "wrong.tsv");
  EXPECT_LT(sets[1]["after"]["bleu"], 10);
  EXPECT_EQ(sets[2]["after"]["chrf"], 100);
  EXPECT_EQ(sets[1].at("copy"), (json{{"bleu", sets[2]["after"]["bleu"]}, {"chrf", 100}}));
  EXPECT_LT(sets[2].at("copy")["bleu"], 10);
  EXPECT_THAT(output, HasSubstr("copying the source: BLEU 100.00, chrF 100.00"));
  EXPECT_EQ(std::ranges::count(read("a/training/held-out.jsonl"), '\n'), 15);
}

TEST_F(TrainerCommand, ARunThatHeldNothingOutGoesOnSo) {
  writeCorpus("train", 300);
  ASSERT_EQ(run("train --hold-out 0 --steps 5 -o a; train --steps 9 -o a\n"
                "paste train.src train.tgt | gzip >both.gz\n"
                "trainer --train both.gz \"${flags[@]:3}\" --hold-out 0 --steps 9 -o b"),
            0)
      << output;
  EXPECT_TRUE(sameModel("a", "b"));
}

TEST_F(TrainerCommand, RefusesABadCorpusBeforeMakingAnything) {
  for (const auto &[command, cause] : std::map<std::string, std::string>{
           {"flags[2]=valid.tgt; train", "train.src has 150 lines but valid.tgt has 20"},
           {"train --max-length 2", "dropped 0 empty and 150 too long"},
           {"sed '4s/$/ 24/' valid.tgt >bad; train --valid valid.src bad",
            "bad, line 4: token id 24 is outside"}}) {
    EXPECT_EQ(run(command + " -o a"), 1);
    EXPECT_THAT(output, HasSubstr(cause));
    EXPECT_FALSE(exists(folder.path / "a"));
  }
}

TEST_F(TrainerCommand, NamesTheFlagThatIsWrong) {
  for (const std::string flags :
       {"--steps 0", "--max-time 10x", "--max-time m", "--learning-rate nan", "--cooldown 5",
        "--cooldown 50%", "--cooldown 101% --epochs 1", "--cooldown % --epochs 1",
        "--cooldown 1.5 --steps 9", "--relative-rate 0.003", "--adam-betas 0.9",
        "--adam-betas 0.9 1", "--label-smoothing 2", "--seed -1", "--valid x --valid y",
        "--columns a a", "--hold-out -1"}) {
    EXPECT_EQ(run("train -o a " + flags), 2) << flags;
    EXPECT_THAT(output, HasSubstr(flags.substr(0, flags.find(' '))));
  }
  EXPECT_EQ(run("trainer -o a"), 2);
  EXPECT_EQ(run("trainer --version; trainer --help"), 0);
  EXPECT_THAT(output, HasSubstr("--train SRC TGT"));
}

} // namespace
} // namespace heddle::runtime
