"""Packages heddle and builds applications with it, as its users would."""

import os
import shutil

from commands import BINARIES, ROOT, succeed

SAMPLES = ROOT / "samples"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def unpack_packages(folder):
    """Returns the prefixes of the unpacked archive and of the unpacked Debian package."""
    succeed("cpack", "--config", BINARIES.parent / "CPackConfig.cmake", "-B", folder / "packages")
    (archive,) = (folder / "packages").glob("*.tar.zst")
    (debian,) = (folder / "packages").glob("*.deb")
    succeed("cmake", "-E", "tar", "xf", archive, cwd=folder)
    succeed("dpkg-deb", "--raw-extract", debian, folder / "debian")
    shutil.rmtree(folder / "packages")
    (unpacked,) = folder.glob("heddle-*")
    return unpacked.rename(folder / "moved elsewhere"), folder / "debian/usr"


def emit(prefix, model, output, *flags):
    """Builds a library with no compiler or linker to be found."""
    kind = "static-library" if output.suffix == ".a" else "library"
    command = [prefix / "bin/heddle", "build", model, "--emit", kind, "-o", output, *flags]
    succeed(*command, env={**os.environ, "PATH": "/nonexistent", "CXX": ""})
    return output


def build_cmake_sample(prefix, folder, *settings):
    """Builds a copy of the installed sample, and returns its build folder."""
    source = shutil.copytree(prefix / "share/doc/heddle/samples/cmake", folder / "my project")
    build = folder / "build"
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}", *settings]
    succeed("cmake", "-S", source, "-B", build, "-G", "Ninja", *settings)
    succeed("cmake", "--build", build)
    return build


def compile_c(source, output, libraries, *flags, compiler=("gcc", "-std=c99")):
    """Compiles and links with what the libraries' pkg-config files say."""
    for library in libraries:
        (description,) = library.parent.glob("*.pc")
        flags += (*succeed("pkg-config", "--cflags", "--libs", description).stdout.split(),)
        if library.suffix == ".so":
            flags += (f"-Wl,-rpath,{library.parent}",)
    succeed(*compiler, *STRICT, "-D_DEFAULT_SOURCE", source, *flags, "-o", output)
    return output
