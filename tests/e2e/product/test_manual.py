"""Holds the man pages and the completion to what the command, the plugin and the header have."""
import re
import unittest

from harness import BUILD, ROOT, Case

# Readline breaks words at = and : too.
COMPLETE = r"""
    source /usr/share/bash-completion/bash_completion
    source "$1"
    complete -W 'its-own-word' other
    compopt() { :; }
    shift
    for COMP_LINE; do
        read -ra COMP_WORDS <<<"$(sed 's/[=:]\+/ & /g' <<<"$COMP_LINE")"
        [[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE} COMPREPLY=()
        _ctrace "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    done
"""
OPTION = r"(?:(-\w), )?(--[a-z-]+)(=|\[=|)"


class Manual(Case):
    def commands(self):
        listed = self.ctrace("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listed.splitlines()]

    def options(self, command):
        """Each one's letter, name, and how it takes a value."""
        listed = self.ctrace(command, "--help").stdout.split("\nOptions:\n")[1]
        options = sorted(re.findall(rf"(?m)^(?:  |      ){OPTION}", listed))
        self.assertIn(("-h", "--help", ""), options)
        return options

    def page(self, name):
        path = BUILD / "man" / f"man{name[-1]}" / name
        return re.sub(".\b", "", self.execute("mandoc", "-Tascii", "-Owidth=200", path).stdout)

    def entries(self, name, section=""):
        """The lines that head a list's entries."""
        text = re.search(rf"(?ms)^{section}\n.*?(?=^\S)", self.page(name))[0] if section \
            else self.page(name)
        return re.findall(r"(?m)^ {7}(\S.*)\n {11}\S", text)

    def complete(self, *lines):
        said = self.execute("bash", "-c", COMPLETE, "bash", ROOT / "completion/ctrace",
                            *(f"ctrace {line}" for line in lines),
                            env={"PATH": f"{BUILD}:/usr/bin:/bin"})
        self.assertEqual(said.stderr, "")
        return [sorted(line.split()) for line in said.stdout.splitlines()]

    def test_mandoc_has_no_complaint(self):
        pages = list(BUILD.glob("man/man?/*"))
        self.assertGreater(len(pages), len(self.commands()))
        self.assertEqual(self.execute("mandoc", "-Tlint", *pages, status=None).stdout, "")

    def test_commands_agree(self):
        commands = self.commands()
        self.assertIn("record", commands)
        self.assertEqual(sorted(self.entries("ctrace.1", "COMMANDS")),
                         [f"ctrace-{command}(1)" for command in commands])
        self.assertEqual(sorted(path.name for path in ROOT.glob("man/ctrace-*.1.scd")),
                         [f"ctrace-{command}.1.scd" for command in commands])
        self.assertEqual(self.complete("", "help "), [commands, commands])

    def test_options_agree(self):
        commands = self.commands()
        offers = self.complete(*(f"{command} --" for command in commands))
        for command, offered in zip(commands, offers, strict=True):
            with self.subTest(command):
                options = self.options(command)
                described = [re.match(OPTION, entry).groups("")
                             for entry in self.entries(f"ctrace-{command}.1")]
                self.assertEqual(sorted(described), options)
                self.assertEqual(offered, sorted(name + "=" * (value == "=")
                                                 for _, name, value in options))

    def test_the_choices_of_options_agree(self):
        choices = {}
        for command in self.commands():
            for _, name, value in self.options(command):
                if value and name != "--output":
                    said = self.ctrace(command, f"{name}=?", "--no-such", status=None).stderr
                    if words := re.search("is not one of ([^;\n]*)", said):
                        choices[command, name] = sorted(words[1].split(", "))
        self.assertIn(("report", "--format"), choices)
        offers = self.complete(*(f"{command} {name}=" for command, name in choices))
        self.assertEqual(dict(zip(choices, offers)), choices)
        for (command, name), words in choices.items():
            page = self.page(f"ctrace-{command}.1")
            entry = re.search(rf"(?s)\n {{7}}{name}\[?=.*?\n\n", page)[0]
            if "MEASURE" in entry:
                entry += re.search(r"(?s) MEASURE\n.*?\n\n", self.page("ctrace.1"))[0]
            self.assertLessEqual(set(words), set(re.findall(r"[\w-]+", entry)), (command, name))

    def test_completion_follows_the_line(self):
        self.write("trace/metadata", "")
        self.write("text", "")
        expected = {
            "report t": ["trace"],
            "report -o t": ["text", "trace"],
            "report --by c": ["caption"],
            "report --graph t": ["trace"],
            "report --inside t": [],
            "record -o t": ["trace"],
            "record --last 1M --su": ["--summary"],
            "record --min-d": ["--min-duration="],
            "record --keep-slow db::find:1ms --me": ["--memory"],
            "record --lttng-url net://host --me": ["--memory"],
            "record --inside a::b --not-inside=c::d --me": ["--memory"],
            "record --depth=3 -o trace --lttng other i": ["its-own-word"],
            "record -- other i": ["its-own-word"],
            "record other --": [],
            "flags ": ["--help", "--libs"],
            "no-such --": [],
        }
        self.assertEqual(dict(zip(expected, self.complete(*expected))), expected)
        self.assertIn("mandoc", self.complete("record --cpu mando")[0])

    def test_the_plugins_arguments_agree(self):
        said = self.compile("", "-fplugin-arg-ctrace-no-such", status=1).stderr
        self.assertEqual(sorted(entry.split("=")[0]
                                for entry in self.entries("ctrace-plugin.7", "ARGUMENTS")),
                         sorted(re.search("the arguments are (.*)", said)[1].split(", ")))

    def test_the_header_agrees(self):
        header = (ROOT / "runtime/include/ctrace.h").read_text()
        prototypes = re.findall(r"(?m)^\w.*\bctrace_\w+\(.*\);$", header)
        self.assertIn("int ctrace_end(void);", prototypes)
        self.assertEqual(sorted(re.findall(r"(?m)^ +(\w.* \*?ctrace_\w+\(.*\);)$",
                                           self.page("ctrace.3"))), sorted(prototypes))
        self.assertEqual(set(re.findall(r"CTRACE_FLAG_\w+", self.page("ctrace.3"))),
                         set(re.findall(r"CTRACE_FLAG_\w+", header)))


if __name__ == "__main__":
    unittest.main()
