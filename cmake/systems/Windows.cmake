# Linux.cmake says what these are for.

set(heddle_systems windows)

set(heddle_system_files
  crt2.o dllcrt2.o crtbegin.o crtend.o libgcc.a libgcc_eh.a libmingw32.a libmingwex.a libmoldname.a
  libstdc++.a libwinpthread.a libadvapi32.a libkernel32.a libmsvcrt.a)

set(heddle_library_folders api/library)

# Without the first two, those libraries' headers would declare the functions of a DLL.
add_compile_definitions(PCRE2_STATIC UTF8PROC_STATIC NOGDI WIN32_LEAN_AND_MEAN)
