#include "frontend/checkpoint/Checkpoint.h"
#include "tests/frontend/hub/MockHub.h"

#include <future>

namespace heddle::test {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

using HubTest = MockHub;

TEST_F(HubTest, TheOfficialClientAcceptsTheMockAndSharesTheCache) {
  const ScratchFolder home;
  const fs::path script = home.write("download.py", R"(
from pathlib import Path
from huggingface_hub import errors, hf_hub_download

def refusal(*names, **options):
    try:
        hf_hub_download(*names, **options)
    except errors.HfHubHTTPError as error:
        return type(error)

for name, text in ("config.json", "{}"), ("model.safetensors", "0123456789"):
    for model, revision in ("acme/tiny", "main"), ("acme/tiny", "refs/pr/1"), ("acme/renamed", "main"):
        assert Path(hf_hub_download(model, name, revision=revision)).read_text() == text
assert refusal("acme/tiny", "absent.json") is errors.RemoteEntryNotFoundError
assert refusal("acme/tiny", "config.json", revision="v9") is errors.RevisionNotFoundError
assert refusal("acme/other", "config.json") is errors.RepositoryNotFoundError
)");
  alterStorage = atFirst(1, {429, {{"Retry-After", "0"}}});
  const std::string command =
      fmt::format("env -i HOME='{}' HF_ENDPOINT={} HF_HUB_CACHE='{}' '{}' '{}'", home.path.string(),
                  hub.url(), cache.path.string(), TESTS_PYTHON, script.string());
  ASSERT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)

  settings.offline = true;
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_EQ(open("refs/pr/1").commit(), proposal);
}

TEST_F(HubTest, FillsTheStandardCache) {
  HubFolder folder = open();
  EXPECT_EQ(readFile(folder.require("config.json")), config);
  EXPECT_EQ(folder.find("model.safetensors"), root / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(read_symlink(folder.require("model.safetensors")), "../../blobs/" + weightsHash);
  EXPECT_EQ(readFile(blob), weights);
  EXPECT_EQ(progress, "model.safetensors 10/10");
  EXPECT_EQ(readFile(root / "refs/main"), commit);
  EXPECT_FALSE(folder.find("absent.json"));
  EXPECT_TRUE(exists(root / ".no_exist" / commit / "absent.json"));
}

TEST_F(HubTest, FollowsAModelThatWasRenamed) {
  EXPECT_EQ(readFile(HubFolder("acme/renamed", settings).require("config.json")), config);
}

TEST_F(HubTest, FetchesTheRevisionThatIsAskedFor) {
  EXPECT_EQ(open("refs/pr/1").find("config.json"), root / "snapshots" / proposal / "config.json");
  EXPECT_EQ(readFile(root / "refs/refs/pr/1"), proposal);
  EXPECT_EQ(open(commit).find("config.json"), root / "snapshots" / commit / "config.json");
  EXPECT_FALSE(exists(root / "refs/main") || exists(root / "refs" / commit));

  hub.takeRequests();
  EXPECT_EQ(readFile(open(commit).require("config.json")), config);
  EXPECT_TRUE(hub.takeRequests().empty());
  EXPECT_ERROR(open("v9"), "acme/tiny has no branch, tag or commit 'v9'");
  for (const char *path : {"", "../main", "/main"})
    EXPECT_ERROR(open(path), "is not the name of a branch");
}

TEST_F(HubTest, HashesAFileOf512MiB) {
  // It is all zeros, and only its last ten bytes are still to come.
  constexpr size_t size = size_t{512} << 20;
  const std::string hash = "9acca8e8c22201155389f65abbf6bc9723edc7384ead80503839f49dcc56d767";
  resize_file(cache.write(root / "blobs" / (hash + ".incomplete"), ""), size - 10);
  alterHub = [&](Reply &reply) {
    reply.headers["X-Linked-Etag"] = hash;
    reply.headers["X-Linked-Size"] = std::to_string(size);
  };
  alterStorage = always({206, {}, std::string(10, '\0')});
  EXPECT_EQ(file_size(open().require("model.safetensors")), size);
}

TEST_F(HubTest, DownloadsOnlyWhatIsReadAndOnlyOnce) {
  EXPECT_TRUE(open().has("model.safetensors"));
  EXPECT_THAT(offsetsAsked(), ElementsAre());
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(0));
}

TEST_F(HubTest, FetchesPyTorchWeightsIfThereAreNoOthers) {
  MockServer older([this](const Request &request) {
    Reply reply{404, {{"X-Error-Code", "EntryNotFound"}}};
    if (request.path.ends_with("/config.json"))
      reply = {200, {{"ETag", configHash}}, config};
    else if (request.path.ends_with("/pytorch_model.bin"))
      reply = {200,
               {{"ETag", "1adff29900313bbd4d47c427960043251ae1a394e381752c29d7fdf865218997"}},
               readFile(TORCH_FILES "/zip")};
    reply.headers["X-Repo-Commit"] = commit;
    return reply;
  });
  settings.endpoint = older.url();
  HubFolder folder = open();
  EXPECT_THAT(Checkpoint(folder).tensors().at("row").toFloats(), ElementsAre(3, 4, 5));
}

TEST_F(HubTest, WritersTakeTurns) {
  alterStorage = [](Reply &) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  auto other = std::async(std::launch::async, [&] {
    return readFile(HubFolder("acme/tiny", settings).require("model.safetensors"));
  });
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_EQ(other.get(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(0));
}

TEST_F(HubTest, KeepsTheTokenFromOtherHosts) {
  fetchWeights();
  EXPECT_THAT(hub.takeRequests(), Each(Field(&Request::authorization, "Bearer secret")));
  EXPECT_THAT(storage.takeRequests(), ElementsAre(Field(&Request::authorization, "")));
}

TEST_F(HubTest, SendsNoTokenOverPlainHttpToAnotherMachine) {
  MockServer proxy([](const Request &) { return Reply{401, {{"X-Error-Code", "RepoNotFound"}}}; });
  environment.set("no_proxy", nullptr);
  environment.set("NO_PROXY", nullptr);
  environment.set("http_proxy", proxy.url().c_str());
  EXPECT_EQ(fetchWeights(), weights); // What is for this machine does not go through the proxy.

  settings.endpoint = "http://127.0.0.1.mirror.invalid";
  EXPECT_ERROR(HubFolder("acme/private", settings), "the token was not sent");
  EXPECT_THAT(proxy.takeRequests(), ElementsAre(Field(&Request::authorization, "")));
}

TEST_F(HubTest, TriesAgainAfterAFailureThatMayPass) {
  for (const Reply &failure : {Reply{429}, Reply{500}, Reply{503}, Reply{.hangsUp = true}}) {
    remove_all(root);
    notes.clear();
    alterHub = atFirst(3, failure);
    alterStorage = atFirst(2, failure);
    EXPECT_EQ(fetchWeights(), weights);
    EXPECT_THAT(notes, testing::AllOf(testing::SizeIs(5), Each(HasSubstr("trying again"))));
  }
}

TEST_F(HubTest, WaitsAsLongAsItIsAskedTo) {
  using Headers = decltype(Reply::headers);
  for (const Headers &headers :
       {Headers{{"Retry-After", "1"}}, Headers{{"RateLimit", R"("resolvers";r=0;t=1)"}}}) {
    alterHub = atFirst(1, {429, headers});
    const auto start = std::chrono::steady_clock::now();
    EXPECT_EQ(open().commit(), commit);
    EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
  }
  alterHub = always({429, {{"Retry-After", "86400"}}});
  EXPECT_ERROR(open(), "asks to wait 86400 s");
}

TEST_F(HubTest, FetchesASmallFileAgainIfItsTransferBreaks) {
  alterHub = [cuts = 2](Reply &reply) mutable {
    if (reply.status == 200 && cuts-- > 0)
      reply.cutAfter = 1;
  };
  EXPECT_EQ(readFile(open().require("config.json")), config);
  EXPECT_EQ(notes.size(), 2u);
}

TEST_F(HubTest, ResumesABrokenTransfer) {
  alterStorage = [](Reply &reply) { reply.cutAfter = 3; };
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(0, 3, 6, 9));
}

TEST_F(HubTest, ResumesInALaterRun) {
  alterStorage = [](Reply &reply) { reply.cutAfter = reply.status == 200 ? 4 : 0; };
  EXPECT_ERROR(fetchWeights(), "stopped after 4 of 10 bytes");
  EXPECT_FALSE(exists(blob));
  storage.takeRequests();
  alterStorage = [](Reply &) {};
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(4));
}

TEST_F(HubTest, CopesWithAServerThatIgnoresRanges) {
  cache.write(blob.string() + ".incomplete", "0123");
  alterStorage = always({200, {}, weights});
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(4));
}

TEST_F(HubTest, StartsOverIfTheEarlierPartWasWrong) {
  cache.write(blob.string() + ".incomplete", "xx");
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(2, 0));
}

TEST_F(HubTest, KeepsNothingOfACorruptDownload) {
  alterStorage = [](Reply &reply) { reply.body[5] = 'x'; };
  alterHub = [](Reply &reply) { reply.body = "[]"; };
  EXPECT_ERROR(fetchWeights(), "model.safetensors is corrupt");
  EXPECT_ERROR(open().find("config.json"), "config.json is corrupt");
  EXPECT_TRUE(is_empty(root / "blobs"));
}

TEST_F(HubTest, MakesNoPathOfAnInvalidName) {
  alterHub = [](Reply &reply) { reply.headers["X-Repo-Commit"] = "../elsewhere"; };
  EXPECT_ERROR(open(), "no valid commit");
  alterHub = [](Reply &reply) { reply.headers["X-Linked-Etag"] = "../elsewhere"; };
  EXPECT_ERROR(open().find("config.json"), "no valid hash");
}

TEST_F(HubTest, FallsBackToTheCacheWithoutWaiting) {
  alterHub = always({503});
  EXPECT_ERROR(open(), "nor in the cache");
  EXPECT_EQ(hub.takeRequests().size(), 6u);
  alterHub = nullptr;
  fetchWeights();
  for (const Reply &refusal : {Reply{503}, Reply{429}, Reply{403, {{"X-Error-Code", "GatedRepo"}}},
                               Reply{401, {{"X-Error-Code", "RepoNotFound"}}}}) {
    notes.clear();
    alterHub = always(refusal);
    EXPECT_EQ(fetchWeights(), weights);
    EXPECT_THAT(notes, ElementsAre(testing::AllOf(HasSubstr("using the cached copy of acme/tiny"),
                                                  HasSubstr(std::to_string(refusal.status)))));
  }
  EXPECT_ERROR(open().require("config.json"), "the cached copy of acme/tiny has no config.json");
}

TEST_F(HubTest, FallsBackToTheCacheMidwayOnlyIfThatHasAllTheWeights) {
  HubFolder folder = open();
  alterHub = always({429});
  const fs::path snapshot = root / "snapshots" / commit;
  cache.write(snapshot / "model.safetensors.index.json", R"({"weight_map": {"a": "1", "b": "2"}})");
  cache.write(snapshot / "1", "");
  EXPECT_ERROR(folder.find("README.md"), "HTTP status 429");
  cache.write(snapshot / "2", "");
  EXPECT_FALSE(folder.find("README.md"));
  EXPECT_THAT(notes.back(), HasSubstr("using the cached copy"));
}

TEST_F(HubTest, SurvivesWithoutANetwork) {
  fetchWeights();
  settings.endpoint = MockServer(nullptr).url(); // Closed again at once.
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("the connection to http://127.0.0.1")));
}

TEST_F(HubTest, AsksNothingInOfflineMode) {
  fetchWeights();
  hub.takeRequests();
  settings.offline = true;
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_FALSE(open().has("config.json"));
  EXPECT_TRUE(hub.takeRequests().empty());
}

TEST_F(HubTest, ExplainsRefusals) {
  EXPECT_ERROR(HubFolder("acme/other", settings), "'acme/other' is neither a folder here nor a");
  alterHub = [](Reply &reply) { reply = {403, {{"X-Error-Code", "GatedRepo"}}}; };
  EXPECT_ERROR(open(), "is gated");
  EXPECT_TRUE(is_empty(cache.path));
}

TEST(HubId, HasAtMostTwoPlainParts) {
  for (const char *id : {"t5-small", "google/t5-v1_1-base", "a/b.c"})
    EXPECT_TRUE(isHubId(id)) << id;
  for (const char *id : {"", "/a", "a/", "./a", "a/b/c", "a/..", "a--b/c", "a b", "a?b"})
    EXPECT_FALSE(isHubId(id)) << id;
}

TEST(HubSettings, FollowTheEnvironment) {
  ScratchFolder home;
  home.write(".cache/huggingface/token", "stored\n");
  ScopedEnvironment environment;
  for (const char *name :
       {"XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN",
        "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN",
        "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})
    environment.set(name, nullptr);
  environment.set("HOME", home.path.c_str());
  HubSettings settings = HubSettings::fromEnvironment();
  EXPECT_EQ(settings.cache, home.path / ".cache/huggingface/hub");
  EXPECT_EQ(settings.token, "stored");
  EXPECT_FALSE(settings.offline);

  environment.set("HF_TOKEN", "given");
  environment.set("HF_HUB_CACHE", "~/$HF_TOKEN/${HF_TOKEN}s/$HF_HOME");
  environment.set("HF_ENDPOINT", "https://mirror.invalid//");
  environment.set("TRANSFORMERS_OFFLINE", "yes");
  environment.set("CURL_CA_BUNDLE", "authorities.pem");
  settings = HubSettings::fromEnvironment();
  EXPECT_EQ(settings.cache, home.path / "given/givens/$HF_HOME");
  EXPECT_EQ(settings.token, "given");
  EXPECT_EQ(settings.endpoint, "https://mirror.invalid");
  EXPECT_TRUE(settings.offline);
  EXPECT_EQ(settings.caBundle, "authorities.pem");

  environment.set("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
  EXPECT_EQ(HubSettings::fromEnvironment().token, "");
}

} // namespace
} // namespace heddle::test
