// The state of the whole process: its name, its standard streams and its signals. Only a program's
// `main` may change these, and never a library.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::runtime {

/// The name by which the program was started, without its folder.
const char *programName();
/// The file that the program was started from.
std::filesystem::path programFile();
/// The arguments that `main` was given, with every character that the user typed.
std::vector<std::string> argumentsInUtf8(int argc, char **argv);

/// Keeps the number of a closed standard stream from going to the next file that is opened, which
/// would then be read or written in its place. The stream still fails as a closed one does.
void reserveStandardStreams();

/// Makes a write to a closed pipe, or beyond the limit on a file's size, fail like any other write
/// rather than end the process. The program can then tell the two apart, and clean up.
void ignoreWriteSignals();

/// From now on SIGINT, SIGTERM and SIGUSR1 do not end the process, and `stopSignalCame` says
/// whether one has arrived. Only a trainer needs these, so Windows lacks them.
void catchStopSignals();
bool stopSignalCame();

} // namespace heddle::runtime
