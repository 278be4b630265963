/* parent.exe FILE PROGRAM ARGUMENT...: runs a program as another Windows program may.
 *
 * Meanwhile it has FILE open for reading. It writes two lines to the pipe \\.\pipe\lines, with an
 * empty message between them, once the program has opened that. */
#include <process.h>
#include <stdio.h>
#include <windows.h>

static DWORD WINAPI writeLines(void *pipe) {
  const char *messages[] = {"Yes.\n", "", "No.\n"};
  DWORD count;
  ConnectNamedPipe(pipe, NULL);
  for (int i = 0; i < 3; i++)
    WriteFile(pipe, messages[i], strlen(messages[i]), &count, NULL);
  FlushFileBuffers(pipe);
  return CloseHandle(pipe);
}

int main(int argc, const char **argv) {
  HANDLE pipe = CreateNamedPipeA("\\\\.\\pipe\\lines", PIPE_ACCESS_OUTBOUND, PIPE_TYPE_MESSAGE, 1,
                                 4096, 4096, 0, NULL);
  if (argc < 3 || !fopen(argv[1], "rN") || pipe == INVALID_HANDLE_VALUE)
    return 2;
  CreateThread(NULL, 0, writeLines, pipe, 0, NULL);
  return (int)_spawnv(_P_WAIT, argv[2], argv + 2);
}
