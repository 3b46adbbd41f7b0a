"""Runs what a cross compiler has built, under qemu-user."""
import platform
import subprocess
from pathlib import Path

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
