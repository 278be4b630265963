#include "compiler/wheel/WheelName.h"

#include "runtime/support/Error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle {
namespace {

constexpr llvm::StringRef pythonKeywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

/// The modules that come with some CPython from 3.10 on, or that it imports as it starts.
constexpr llvm::StringRef standardModules =
    "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit "
    "audioop base64 bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk "
    "cmath cmd code codecs codeop collections colorsys compileall compression concurrent "
    "configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses "
    "datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno "
    "faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath "
    "getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib "
    "imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale "
    "logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt "
    "multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os "
    "ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix "
    "posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data "
    "pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets "
    "select selectors shelve shlex shutil signal site sitecustomize smtpd smtplib sndhdr socket "
    "socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string "
    "stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib "
    "tempfile termios test textwrap this threading time timeit tkinter token tokenize tomllib "
    "trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib "
    "usercustomize uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib "
    "xml xmlrpc zipapp zipfile zipimport zlib zoneinfo ";

bool isAmongWords(llvm::StringRef word, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

/// The name serves both for `import`, which takes an identifier, and for pip, whose names begin and
/// end with an ASCII letter or digit.
void checkPackageName(llvm::StringRef name) {
  const auto refuse = [&](std::string_view reason) {
    throw Error("cannot name a Python package '{}': {}", name.str(), reason);
  };
  if (name.empty() || name.ends_with(".whl"))
    refuse("-o takes DIR/NAME, as in dist/ende, and heddle adds the rest of the file's name");
  if (!llvm::Regex("^[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?$").match(name))
    refuse("use ASCII letters, digits and '_', with a letter first and no '_' last, as in en_de");
  if (isAmongWords(name, pythonKeywords))
    refuse("it is a keyword of Python");
  if (isAmongWords(name, standardModules))
    refuse("Python has a standard module of that name");
  if (isAmongWords(name.lower(), "heddle pip setuptools"))
    refuse(fmt::format("installing it would uninstall {}", name.lower()));
}

/// Only the normal form of a version may be in a wheel's name.
void checkWheelVersion(const std::string &version) {
  const std::string form =
      fmt::format(R"(^{0}(\.{0})*((a|b|rc){0})?(\.post{0})?(\.dev{0})?(\+{1}(\.{1})*)?$)",
                  "(0|[1-9][0-9]*)", "(0|[1-9][0-9]*|[a-z0-9]*[a-z][a-z0-9]*)");
  if (!llvm::Regex(form).match(version))
    throw Error("--wheel-version '{}' is not a Python version such as 1.2, 2.0rc1 or 1.0+legal",
                version);
}

} // namespace

WheelName::WheelName(const std::filesystem::path &output, const std::optional<std::string> &version)
    : folder(output.parent_path()), package(output.filename()),
      version(version.value_or(HEDDLE_VERSION)) {
  checkPackageName(package);
  checkWheelVersion(this->version);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(package, words, "_");
  stem = llvm::StringRef(llvm::join(words, "_")).lower() + "-" + this->version;
}

std::filesystem::path WheelName::file(std::string_view tag) const {
  return folder / fmt::format("{}-{}.whl", stem, tag);
}

} // namespace heddle
