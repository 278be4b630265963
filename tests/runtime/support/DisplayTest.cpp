#include "runtime/support/Terminal.h"

#include "runtime/support/Xml.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

TEST(Terminal, RoundsDurations) {
  EXPECT_EQ(formatDuration(7.4), "7s");
  EXPECT_EQ(formatDuration(59.6), "1m00s");
  EXPECT_EQ(formatDuration(5425), "1h30m");
}

TEST(StatusLine, WritesOnlyMessagesToAFile) {
  testing::internal::CaptureStderr();
  {
    StatusLine line;
    line.show("50%");
    line.print("done\x1b\n");
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "done\\x1b\n");
}

TEST(Xml, KeepsAnyBytesAsText) {
  EXPECT_EQ(escapeXml("<a b='c'>\"&ü"), "&#60;a b=&#39;c&#39;&#62;&#34;&#38;ü");
  EXPECT_EQ(escapeXml("\x01\xff\uffff"), "\ufffd\ufffd\ufffd");
}

} // namespace
} // namespace heddle::runtime
