#include "frontend/checkpoint/Checkpoint.h"
#include "frontend/hub/HubFolder.h"
#include "tests/unit/frontend/MockServer.h"
#include "tests/unit/frontend/TestFolders.h"

#include <future>

namespace heddle::test {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::Field;

const std::string commit(40, 'c');
// The hashes are from `git hash-object` and `sha256sum`.
const std::string config = "{}", configHash = "9e26dfeeb6e641a33dae4961196235bdb965b21b";
const std::string weights = "0123456789";
const std::string weightsHash = "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882";

/// A Hub that serves config.json itself, and model.safetensors through another host.
struct HubTest : testing::Test {
  HubTest() { environment.set("no_proxy", "*"); }

  Reply answerAsHub(const Request &request) const {
    Reply reply{404, {{"X-Error-Code", "EntryNotFound"}}};
    if (request.path.starts_with("/moved/"))
      reply = {200, {{"ETag", "W/\"" + configHash + "\""}}, config};
    else if (!request.path.starts_with("/acme/tiny/resolve/"))
      return {401, {{"X-Error-Code", "RepoNotFound"}}};
    else if (request.path.ends_with("/config.json"))
      reply = {307, {{"Location", "/moved/config.json"}}};
    else if (request.path.ends_with("/" + commit + "/model.safetensors"))
      reply = {302,
               {{"Location", storage.url() + "/blob"},
                {"X-Linked-Etag", "\"" + weightsHash + "\""},
                {"X-Linked-Size", "10"}}};
    reply.headers["X-Repo-Commit"] = commit;
    alterHub(reply);
    return reply;
  }
  Reply answerAsStorage(const Request &request) const {
    Reply reply{request.offset ? 206 : 200, {}, weights.substr(request.offset)};
    alterStorage(reply);
    return reply;
  }

  HubFolder open(const DownloadProgress &progress = {}) const {
    return HubFolder("acme/tiny", settings, progress);
  }
  std::string fetchWeights() const { return readFile(open().require("model.safetensors")); }
  std::vector<size_t> offsetsAsked() {
    std::vector<size_t> offsets;
    for (const Request &request : storage.takeRequests())
      offsets.push_back(request.offset);
    return offsets;
  }

  ScopedEnvironment environment;
  ScratchFolder cache;
  fs::path root = cache.path / "models--acme--tiny", blob = root / "blobs" / weightsHash;
  std::function<void(Reply &)> alterHub = [](Reply &) {}, alterStorage = alterHub;
  MockServer storage{[this](const Request &request) { return answerAsStorage(request); }};
  MockServer hub{[this](const Request &request) { return answerAsHub(request); }};
  HubSettings settings{hub.url(), "secret", cache.path, false, ""};
};

TEST_F(HubTest, FillsTheStandardCache) {
  std::string last;
  HubFolder folder = open([&](std::string_view file, uint64_t done, uint64_t total) {
    last = fmt::format("{} {}/{}", file, done, total);
  });
  EXPECT_EQ(readFile(folder.require("config.json")), config);
  EXPECT_EQ(folder.find("model.safetensors"), root / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(read_symlink(folder.require("model.safetensors")), "../../blobs/" + weightsHash);
  EXPECT_EQ(readFile(blob), weights);
  EXPECT_EQ(last, "model.safetensors 10/10");
  EXPECT_EQ(readFile(root / "refs/main"), commit);
  EXPECT_FALSE(folder.find("absent.json"));
  EXPECT_TRUE(exists(root / ".no_exist" / commit / "absent.json"));
}

TEST_F(HubTest, DownloadsOnlyWhatIsReadAndOnlyOnce) {
  EXPECT_TRUE(open().has("model.safetensors"));
  EXPECT_THAT(offsetsAsked(), ElementsAre());
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(0));
}

TEST_F(HubTest, FetchesPyTorchWeightsIfThereAreNoOthers) {
  MockServer older([](const Request &request) {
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
  auto other = std::async(std::launch::async, [&] { return fetchWeights(); });
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_EQ(other.get(), weights);
  EXPECT_THAT(offsetsAsked(), ElementsAre(0));
}

TEST_F(HubTest, KeepsTheTokenFromOtherHosts) {
  fetchWeights();
  EXPECT_THAT(hub.takeRequests(), Each(Field(&Request::authorization, "Bearer secret")));
  EXPECT_THAT(storage.takeRequests(), ElementsAre(Field(&Request::authorization, "")));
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
  alterStorage = [](Reply &reply) { reply = {200, {}, weights}; };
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
  alterHub = [](Reply &reply) { reply.headers["ETag"] = "../elsewhere"; };
  EXPECT_ERROR(open().find("config.json"), "no valid hash");
}

TEST_F(HubTest, FallsBackToTheCache) {
  auto outOfOrder = [](Reply &reply) { reply = {503}; };
  alterHub = outOfOrder;
  EXPECT_ERROR(open(), "nor in the cache");
  alterHub = [](Reply &) {};
  fetchWeights();
  alterHub = outOfOrder;
  EXPECT_EQ(fetchWeights(), weights);
  EXPECT_THAT(open().whyOffline(), testing::HasSubstr("503"));
  EXPECT_ERROR(open().require("config.json"), "the cached copy of acme/tiny has no config.json");
}

TEST_F(HubTest, SurvivesWithoutANetwork) {
  fetchWeights();
  settings.endpoint = MockServer(nullptr).url(); // Closed again at once.
  EXPECT_THAT(open().whyOffline(), testing::HasSubstr("the connection to http://127.0.0.1"));
  EXPECT_EQ(fetchWeights(), weights);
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
        "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})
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
}

} // namespace
} // namespace heddle::test
