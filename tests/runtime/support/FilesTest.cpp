#include "runtime/support/AtomicFile.h"

#include "runtime/support/Spool.h"
#include "tests/runtime/support/TestFiles.h"

namespace heddle::runtime {
namespace {

TEST(AtomicFile, LeavesAloneAFileThatIsNamedLikeAPartialCopy) {
  const test::ScratchFolder folder;
  const std::filesystem::path users = folder.write("notes.partial", "precious");
  writeAtomically(folder.write("notes", "old"), "new");
  EXPECT_EQ(test::readFile(folder.path / "notes"), "new");
  EXPECT_EQ(test::readFile(users), "precious");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 2);
}

TEST(FolderLock, HasOneHolderAtATime) {
  const test::ScratchFolder folder;
  {
    const FolderLock first(folder.path);
    EXPECT_FALSE(first.isHeldElsewhere());
    EXPECT_TRUE(FolderLock(folder.path).isHeldElsewhere());
  }
  EXPECT_FALSE(FolderLock(folder.path).isHeldElsewhere());
}

TEST(Spool, ReadsBackWhatHasLeftMemory) {
  Spool spool;
  for (char c = 'a'; c < 'l'; ++c)
    spool.append(std::string(1 << 20, c));
  for (char c = 'a'; c < 'l'; ++c) {
    std::string text(2, '\0');
    spool.read(((c - 'a' + 1) << 20) - 2, std::as_writable_bytes(std::span(text)));
    EXPECT_EQ(text, std::string(2, c));
  }
}

} // namespace
} // namespace heddle::runtime
