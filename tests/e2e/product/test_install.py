"""The ways in which GCC and programs find ctrace. scripts/check-install has the slow checks."""
import os
import re
import shlex
import unittest
from pathlib import Path

from harness import BUILD, ROOT, calls_of
from installed import API_OUTPUT, API_PROGRAM, CALLS, PROGRAM, Installed


def files_in(folder):
    return sorted(str(path) for path in folder.rglob("*") if not path.is_dir())


class BuildFolder(Installed):
    def test_short_name(self):
        self.write("main.c", "int main(void) {}")
        self.execute("gcc", "-fplugin=ctrace.so", "main.c", "-o", "prog",
                     env={"LD_LIBRARY_PATH": str(BUILD)})
        self.assertEqual(self.calls("./prog"), {"main": 1})

    def test_flags_takes_no_operand(self):
        self.assertIn("takes no operand", self.ctrace("flags", "x", status=2).stderr)


class PrivatePrefix(Installed):
    def test_nothing_lies_outside(self):
        root = self.dir / "root"
        self.install("/opt/ctrace", env={"DESTDIR": str(root)})
        prefix = root / "opt/ctrace"
        self.assertEqual(files_in(root), files_in(prefix))
        for name in ("man/man1/ctrace-record.1", "bash-completion/completions/ctrace"):
            self.assertTrue((prefix / "share" / name).is_file(), name)

    def test_nothing_leads_back_to_the_sources_or_the_build(self):
        prefix = self.install_and_move()
        for path in map(Path, files_in(prefix)):
            text = path.read_bytes()
            if text.startswith((b"\x7fELF", b"!<arch>")):
                text = self.execute("readelf", "--dynamic", path).stdout.encode()
            for place in (ROOT, BUILD, self.dir / "first"):
                self.assertNotIn(f"{place}".encode() + b"/", text.replace(b"]", b"/"), path)
            self.assertTrue(path.resolve().is_relative_to(prefix), path)

    def test_works_after_a_move(self):
        prefix = self.install_and_move("mövèd+1~")
        ctrace = prefix / "bin/ctrace"
        flags = self.execute(ctrace, "flags").stdout.split()
        self.assertTrue(all(f"{prefix}/" in flag for flag in flags), flags)
        self.execute("gcc", "-O2", *flags, self.write("main.c", PROGRAM), "-o", "prog")
        self.assertEqual(self.calls("./prog", ctrace=ctrace), CALLS)
        self.execute("./prog", env={"CTRACE_OUTPUT": "direct"})
        self.assertEqual(calls_of(self.report("direct")), CALLS)

        plugins, = prefix.glob("lib*/**/babeltrace2/plugins")
        events = self.execute("babeltrace2", "direct", "-c", "filter.ctrace.calls",
                              env={"BABELTRACE_PLUGIN_PATH": str(plugins)}).stdout
        self.assertEqual(events.count('function = "work"'), 2)

        # The program outlives the installation.
        prefix.rename(self.dir / "gone")
        self.assertEqual(self.execute("./prog").stderr, "")
        self.assertIn("not recording", self.execute("./prog", env={"CTRACE_OUTPUT": "no"}).stderr)

    def test_a_path_with_spaces_and_quotes(self):
        ctrace = self.install_and_move("it's my, \"own\" $place") / "bin/ctrace"
        self.write("main.c", PROGRAM)
        self.write("api.c", API_PROGRAM)
        said = self.execute("sh", "-c", """
            eval "gcc $("$0" flags) main.c -o prog" &&
            eval "gcc $("$0" flags) api.c -o api $("$0" flags --libs) -lctrace-memory"
            """, ctrace).stderr
        self.assertIn("use eval", said)
        self.assertEqual(self.execute("./api").stdout, API_OUTPUT)
        self.assertEqual(self.calls("./prog", ctrace=ctrace), CALLS)
        said = self.execute(ctrace, "doctor").stdout
        for check in ("summary", "memory", "lttng"):
            self.assertRegex(said, rf"(?m)^ok +{check}  ")

    def test_the_manuals_commands(self):
        """scripts/check-install runs the whole page, which needs a system of its own."""
        section = (ROOT / "docs/installing.md").read_text().split("\n## A private prefix\n")[1]
        script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", section.split("\n## ")[0]))
        (self.dir / "examples").symlink_to(ROOT / "examples")
        (self.dir / "build").symlink_to(BUILD)
        script = script.replace("--prefix", "--component Unspecified --prefix")
        said = self.execute("sh", "-ec", script, env={"HOME": str(self.dir)}).stdout
        self.assertIn(f"in {self.dir}/opt/ctrace/lib/ctrace\n", said)
        self.assertEqual(self.calls("./shop")["main"], 1)

    def test_pkg_config(self):
        prefix = self.install_and_move("two words")
        flags = self.execute("pkg-config", "--cflags", "--libs", "ctrace",
                             env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout
        self.execute("gcc", self.write("api.c", API_PROGRAM), "-o", "api", *shlex.split(flags),
                     "-lctrace-memory")
        said = self.execute("./api", env={"LD_LIBRARY_PATH": f"{prefix}/lib/ctrace"}).stdout
        self.assertEqual(said, API_OUTPUT)


class System(Installed):
    def setUp(self):
        super().setUp()
        self.root = self.dir / "root"
        self.plugins = self.execute("gcc", "-print-file-name=plugin").stdout.strip()
        self.libraries = "/usr/lib/" + self.execute("gcc", "-print-multiarch").stdout.strip()

    def assert_found_by_default(self, prefix):
        for folder in (self.plugins, self.libraries):
            self.assertEqual(os.path.realpath(f"{self.root}{folder}/ctrace.so"),
                             f"{self.root}{prefix}/lib/ctrace/ctrace.so")
        self.assertEqual([path for path in self.root.rglob("*") if not path.exists()], [])
        plugin = Path(f"{self.root}{self.libraries}/babeltrace2/plugins",
                      "babeltrace-plugin-ctrace.so")
        self.assertTrue(plugin.is_file() and not plugin.is_symlink())

        # ldconfig points a link at any library that has its name as a soname.
        said = self.execute("/sbin/ldconfig", "-n", f"{self.root}{self.libraries}").stderr
        self.assertEqual(said, "")
        self.assertEqual(os.path.realpath(f"{self.root}{self.libraries}/libctrace-memory.so.1"),
                         f"{self.root}{prefix}/lib/ctrace/libctrace-memory.so.1")
        closed = [path for path in (self.root / "usr").rglob("*") if not path.stat().st_mode & 4]
        self.assertEqual(closed, [])

    def test_staged(self):
        written = self.install("/usr/local/", env={"DESTDIR": str(self.root)})
        self.assertEqual(sorted(map(os.path.normpath, written)), files_in(self.root))
        self.assert_found_by_default("/usr/local")

    def test_debian_package(self):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir,
                     "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none",
                     preexec_fn=lambda: os.umask(0o077))
        package, = self.dir.glob("ctrace_*.deb")
        self.execute("dpkg-deb", "--extract", package, self.root)
        self.assert_found_by_default("/usr")
        self.assertFalse((self.root / "usr/local").exists())

        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        names = {entry.split()[0] for entry in depends.split(",")}
        gcc = "gcc-" + self.execute("gcc", "-dumpversion").stdout.strip()
        self.assertLessEqual({gcc, "libbabeltrace2-0", "liblttng-ust1", "liblttng-ctl0"}, names)
        self.assertEqual([name for name in names if name.endswith("-dev")], ["libc6-dev"])


class Dependencies(Installed):
    def configure(self, *options, **rest):
        said = self.execute("cmake", "-S", ROOT, "-B", "build", *options, **rest).stderr
        return " ".join(said.split())

    def test_each_missing_one_names_its_package_and_no_test_tool_is_among_them(self):
        (self.dir / "empty").mkdir()
        said = self.configure("-DCTRACE_SCDOC=", status=1,
                              env={"PKG_CONFIG_LIBDIR": "empty", "PKG_CONFIG_PATH": ""})
        named = {part.split()[0] for part in said.split("apt-get install ")[1:]}
        self.assertEqual(named, {"libglib2.0-dev", "zlib1g-dev", "libbabeltrace2-dev",
                                 "liblttng-ust-dev", "liblttng-ctl-dev", "scdoc"})
        said = self.configure("-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON", status=1)
        self.assertIn("apt-get install pkg-config", said)


if __name__ == "__main__":
    unittest.main()
