#pragma once

#include "runtime/tools/Main.h"

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's.
class App;
} // namespace CLI

namespace heddle::server {

/// A glossary or a memory, and the pair that it is for. That is empty if the user named none.
struct PairFile {
  std::string pair;
  std::filesystem::path path;
};

struct ServerOptions {
  std::vector<std::filesystem::path> libraries;
  /// An IP address, without brackets.
  std::string host = "127.0.0.1";
  /// 0 takes any that is free.
  int port = 5000;

  std::vector<PairFile> glossaries, memories;
  /// 0 leaves each of these to the model.
  int beamSize = 0, batchSize = 0, threads = 0;

  /// From $HEDDLE_API_KEY, as any user of the machine can read a command line.
  std::string key;
  std::filesystem::path keyFile;
  bool isOpen = false;
  std::vector<std::string> allowedHosts, allowedOrigins;

  double maxBodyMegabytes = 5;
  int maxRequests = 256;
  double clientSeconds = 30, fileSeconds = 600, stopSeconds = 5;
};

/// Whether `address` is an IP address that only this machine can reach.
bool isLoopback(const std::string &address);

/// Adds all of the server's flags, but not its libraries.
void addServerFlags(CLI::App &app, ServerOptions &options);

/// Gives an exit status if the command line is wrong or asks for help, which has then been printed.
std::variant<ServerOptions, runtime::ExitStatus> parseServerOptions(int argc,
                                                                    const char *const *argv);

} // namespace heddle::server
