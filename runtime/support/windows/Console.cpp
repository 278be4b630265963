#include "runtime/support/Console.h"

#include "runtime/support/windows/Win32.h"

namespace heddle::runtime {

void writeToStandardError(const std::string &text) {
  win32::writeAll(GetStdHandle(STD_ERROR_HANDLE), text);
}

bool canRedrawLine() { return win32::isConsole(GetStdHandle(STD_ERROR_HANDLE)); }

// Escape sequences would need a change to the console's mode, which outlasts the process.
void redrawLine(const std::string &text) {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(console, &screen) == 0)
    return;
  const COORD start = {.X = 0, .Y = screen.dwCursorPosition.Y};
  DWORD written = 0;
  FillConsoleOutputCharacterW(console, L' ', screen.dwSize.X, start, &written);
  SetConsoleCursorPosition(console, start);
  const std::wstring shown = win32::toUtf16(text).substr(0, screen.dwSize.X - 1);
  WriteConsoleW(console, shown.data(), shown.size(), &written, nullptr);
}

} // namespace heddle::runtime
