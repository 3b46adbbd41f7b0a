"""scripts/check-layers, on a small made-up tree and on a copy of this one."""
import shutil

from harness import ROOT, Case

TABLE = """
    | Folder | Holds | May use |
    |---|---|---|
    | `common/base/` | utilities | |
    | `common/format/` | formats | `common/base/` |
    | `runtime/` | the recorder | `common/format/` |
    | `cli/` | the command | `common/*` |
"""
SOURCES = {
    "common/base/text.h": "#include <stdio.h>\n",
    "common/format/record.h": '#include "common/base/text.h"\n',
    "runtime/stream.h": '#include "common/format/record.h"\n',
    # The row of runtime/ reaches common/base/ only through that of common/format/.
    "runtime/stream.c": '#include "runtime/stream.h"\n#include "common/base/text.h"\n',
    "cli/main.c": '#include "common/format/record.h"\n',
}


class Layers(Case):
    def append(self, name, line):
        with open(self.dir / name, "a", encoding="utf-8") as file:
            print(line, file=file)

    def assert_faults(self, *patterns):
        faults = self.execute(ROOT / "scripts/check-layers", self.dir,
                              status=1 if patterns else 0).stderr.splitlines()
        self.assertEqual(len(faults), len(patterns), faults)
        for fault, pattern in zip(faults, patterns):
            self.assertRegex(fault, pattern)


class MadeUpTree(Layers):
    def setUp(self):
        super().setUp()
        self.write("docs/architecture.md", TABLE)
        for name, text in SOURCES.items():
            self.write(name, text)
        self.assert_faults()

    def test_an_include_that_breaks_the_layers_however_it_is_written(self):
        for include in '"runtime/stream.h"', "<runtime/stream.h>", '"../runtime/stream.h"':
            with self.subTest(include=include):
                self.write("cli/main.c", f"#include <stdio.h>\n# include {include}\n")
                self.assert_faults("^cli/main.c:2: cli/ may not use runtime/stream.h")

    def test_modules_in_a_circle_within_one_folder(self):
        self.write("runtime/packet.h", "")
        self.append("runtime/stream.c", '#include "runtime/packet.h"')
        self.assert_faults()
        self.write("runtime/packet_x86_64.c", '#include "runtime/stream.h"\n')
        self.assert_faults("modules include each other in a circle: .*packet -> runtime/stream")

    def test_rows_in_a_circle(self):
        self.write("docs/architecture.md", TABLE.replace("utilities | |", "utilities | `cli/` |"))
        self.assert_faults("folders use each other in a circle: .*common/base/ -> cli/")

    def test_a_folder_without_a_row(self):
        self.write("runtime/hooks/enter.c", "")
        self.assert_faults("runtime/hooks/ has no row")

    def test_a_row_without_a_folder(self):
        shutil.rmtree(self.dir / "cli")
        self.assert_faults("cli/ has a row, but no source file")

    def test_a_row_that_names_an_unknown_folder(self):
        self.write("docs/architecture.md", TABLE.replace("`common/*`", "`commons/`"))
        self.assert_faults("the row of cli/ names commons/, which has no row")

    def test_too_many_files_in_the_product_and_in_the_tests(self):
        for number in range(25):
            self.write(f"cli/command_{number}.c", "")
            self.write(f"tests/e2e/test_{number}.py", "")
        self.write("tests/e2e/harness.py", "")
        self.assert_faults()
        self.write("cli/options.h", "")
        self.write("tests/e2e/helpers.py", "")
        self.assert_faults("^cli/ has 27 source files", "^tests/e2e/ has 27 source files")


class OurTree(Layers):
    """Shows that the script understands the real table. scripts/lint checks the tree itself."""

    def faults(self):
        return self.execute(ROOT / "scripts/check-layers", self.dir, status=None).stderr

    def assert_new_fault(self, files, fault):
        self.assertNotIn(fault, self.faults())
        for name, text in files.items():
            self.write(name, text)
        self.assertIn(fault, self.faults())

    def setUp(self):
        super().setUp()
        for folder in "cli", "common", "converters", "docs", "helpers", "plugin", "runtime":
            shutil.copytree(ROOT / folder, self.dir / folder)

    def test_the_runtime_may_not_use_the_command(self):
        self.assert_new_fault({"cli/new.h": "", "runtime/sys/new.c": '#include "cli/new.h"\n'},
                              "runtime/sys/new.c:1: runtime/sys/ may not use cli/new.h")

    def test_a_folder_without_a_row(self):
        self.assert_new_fault({"converters/new/new.c": ""}, "converters/new/ has no row")

    def test_too_many_files(self):
        self.assert_new_fault({f"common/abi/new_{number}.h": "" for number in range(27)},
                              "common/abi/ has ")

    def test_modules_in_a_circle(self):
        self.assert_new_fault({"cli/hen.c": '#include "cli/egg.h"\n', "cli/hen.h": "",
                               "cli/egg.c": '#include "cli/hen.h"\n', "cli/egg.h": ""},
                              "cli/hen -> cli/egg")
