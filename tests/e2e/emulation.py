"""Runs what a cross compiler has built, under qemu-user."""
import platform
import subprocess
from pathlib import Path

from harness import BUILD, PLUGIN, ROOT

CROSS_GCC = "aarch64-linux-gnu-gcc"
QEMU_NAMES = {"powerpc64le": "ppc64le"}


def ask(gcc, option):
    return subprocess.check_output([gcc, option], text=True).strip()


def processor_of(gcc):
    return ask(gcc, "-dumpmachine").split("-")[0]


def emulator_for(gcc):
    """The words to put before a program's name; none if this machine can run it."""
    processor = processor_of(gcc)
    processor = QEMU_NAMES.get(processor, processor)
    if processor == platform.machine():
        return []
    libc = Path(ask(gcc, "-print-file-name=libc.so.6")).resolve()
    return [f"qemu-{processor}", "-L", str(libc.parents[1])]


class CrossCompiling:
    """Lets a Case build and run an AArch64 program."""

    def emulated_program(self):
        """The command that runs it. Skips the test if the build has no such compiler."""
        if not (BUILD / "aarch64-linux-gnu").is_dir():
            self.skipTest(f"CTRACE_COMPILERS does not have {CROSS_GCC}")
        return [*emulator_for(CROSS_GCC), "./prog"]

    def cross_compile(self, source, *flags, status=0):
        return self.execute(CROSS_GCC, "-O2", PLUGIN, f"-I{ROOT}/runtime/include",
                            self.write("main.c", source), "-o", "prog", *flags, status=status)
