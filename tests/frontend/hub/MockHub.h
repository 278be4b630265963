#pragma once

#include "frontend/hub/HubFolder.h"
#include "tests/frontend/TestFolders.h"
#include "tests/frontend/hub/MockServer.h"

namespace heddle::test {

/// A Hub with the model acme/tiny, which answers as huggingface.co does: with a 307 to a path of
/// its own for a small file, and a 302 to a storage host for a large one. The first test in
/// HubTest.cpp has huggingface_hub download from it.
struct MockHub : testing::Test {
  /// The branch main is at `commit`, and refs/pr/1 at `proposal`.
  const std::string commit = std::string(40, 'c'), proposal = std::string(40, 'd');
  // The hashes are from `git hash-object` and `sha256sum`.
  const std::string config = "{}", configHash = "9e26dfeeb6e641a33dae4961196235bdb965b21b";
  const std::string weights = "0123456789";
  const std::string weightsHash =
      "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882";

  MockHub() { environment.set("no_proxy", "*"); }

  Reply answerAsHub(const Request &request) const {
    const std::string model = "/acme/tiny/resolve/", smallFiles = "/api/resolve-cache/";
    if (request.path.starts_with(smallFiles))
      return {200, {{"ETag", "W/\"" + configHash + "\""}}, config};
    if (request.path.starts_with("/acme/renamed/"))
      return {307, {{"Location", "/acme/tiny/" + request.path.substr(14)}}, "Redirecting"};
    if (!request.path.starts_with(model))
      return {401, {{"X-Error-Code", "RepoNotFound"}}};

    const std::filesystem::path rest = request.path.substr(model.size());
    const std::map<std::string, std::string> commits{
        {"main", commit}, {commit, commit}, {"refs%2Fpr%2F1", proposal}, {proposal, proposal}};
    const auto revision = commits.find(rest.parent_path());
    if (revision == commits.end())
      return {404, {{"X-Error-Code", "RevisionNotFound"}}};

    Reply reply{404, {{"X-Error-Code", "EntryNotFound"}}};
    if (rest.filename() == "config.json")
      reply = {307,
               {{"Location", smallFiles + "models/acme/tiny/" + revision->second + "/config.json"},
                {"X-Linked-Etag", "\"" + configHash + "\""}},
               "Temporary Redirect. This body is longer than the file."};
    else if (rest.filename() == "model.safetensors")
      reply = {302,
               {{"Location", storage.url() + "/blob"},
                {"X-Linked-Etag", "\"" + weightsHash + "\""},
                {"X-Linked-Size", "10"}},
               "Found."};
    reply.headers["X-Repo-Commit"] = revision->second;
    return reply;
  }

  Reply answerAsStorage(const Request &request) const {
    if (request.offset == 0 || request.offset >= weights.size())
      return {request.offset == 0 ? 200 : 416, {}, request.offset == 0 ? weights : ""};
    return {206,
            {{"Content-Range", fmt::format("bytes {}-9/10", request.offset)}},
            weights.substr(request.offset)};
  }

  HubFolder open(const std::string &revision = "main") {
    return HubFolder("acme/tiny", settings,
                     {.revision = revision,
                      .progress =
                          [this](std::string_view file, uint64_t done, uint64_t total) {
                            progress = fmt::format("{} {}/{}", file, done, total);
                          },
                      .note = [this](std::string_view text) { notes.emplace_back(text); }});
  }
  std::string fetchWeights() { return readFile(open().require("model.safetensors")); }
  std::vector<size_t> offsetsAsked() {
    std::vector<size_t> offsets;
    for (const Request &request : storage.takeRequests())
      offsets.push_back(request.offset);
    return offsets;
  }

  /// What a test does to each answer before it is sent.
  using Alteration = std::function<void(Reply &)>;
  /// Replaces the first `count` answers.
  static Alteration atFirst(int count, const Reply &instead) {
    return [=](Reply &reply) mutable {
      if (count-- > 0)
        reply = instead;
    };
  }
  static Alteration always(const Reply &instead) {
    return [=](Reply &reply) { reply = instead; };
  }
  static Reply altered(Reply reply, const Alteration &alter) {
    if (alter)
      alter(reply);
    return reply;
  }

  ScopedEnvironment environment;
  ScratchFolder cache;
  std::filesystem::path root = cache.path / "models--acme--tiny",
                        blob = root / "blobs" / weightsHash;
  std::string progress;
  std::vector<std::string> notes;
  Alteration alterHub, alterStorage;
  MockServer storage{
      [this](const Request &request) { return altered(answerAsStorage(request), alterStorage); }};
  MockServer hub{
      [this](const Request &request) { return altered(answerAsHub(request), alterHub); }};
  HubSettings settings{hub.url(), "secret", cache.path, false, "", std::chrono::milliseconds(1)};
};

} // namespace heddle::test
