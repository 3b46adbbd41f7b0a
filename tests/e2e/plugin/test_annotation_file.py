"""Annotations that come from a file beside the source."""
import os
import time

from annotated import AnnotatedCase
from harness import PLUGIN, plugin_args

FLAGS = plugin_args("annotations=notes.txt")
SOURCE = """
    static inline int twice(int n) { return 2 * n; }
    int main(void) { return twice(3) - 6; }
"""


class AnnotationFile(AnnotatedCase):
    def annotated(self):
        return [(call["name"].split("(")[0], call["args"].get("caption"), call.get("cat"))
                for call in self.slices() if "main" not in call["name"]]

    def test_lines_add_up_and_override_the_source(self):
        self.write("notes.txt", """
            # A comment: @ProfileSkip
            *: @ProfileGroup("all")
            tw?ce , nowhere::* :@ProfileCaption("early")   # a comment
            twice: @ProfileCaption("n: ##:@ #n") @ProfileGroup("math")
            nickname: @ProfileCaption("file #1") @ProfileAlias("renamed")
            quiet: @ProfileSkip
        """)
        for way in self.builds("""
            static inline int twice(int n) { return 2 * n; }
            /** @ProfileCaption("source") @ProfileAlias("nickname") @ProfileGroup("own") */
            static int own(int n) { return n; }
            static int quiet(void) { return 7; }
            int main(void) { int n = twice(3); return n + own(1) - quiet(); }
        """, *FLAGS):
            self.assertEqual(self.annotated(), [("twice", "n: #:@ 3", "all,math"),
                                                ("renamed", "file 1", "own,all")], way)

    def test_patterns_of_cxx_names(self):
        self.write("notes.txt", """
            db::table::get: @ProfileCaption("get #{key.data_:text(key.size_)}")
            db::v1::put(int, char): @ProfileCaption("put #1")
        """)
        self.assert_captions("""
            namespace db { inline namespace v1 {
            class slice { const char *data_ = "keyed"; int size_ = 3; };
            template <class T> struct table { void get(const slice &key) { (void)key; } };
            void put(int, char) {}
            void put() {}
            } }
            int main() { db::table<int>().get({}), db::put(1, 'a'), db::put(); }
        """, ["get key", "put 1"], *FLAGS, names=["main.cc"])

    def test_however_it_is_saved(self):
        text = '# größe\ntwice: @ProfileCaption("é #n")\n'
        for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r"),
                      text.rstrip(), text.replace("\n", " \t\n\n"), text.replace(": ", "\xa0:\t")):
            self.write("notes.txt", saved.encode())
            self.compile(SOURCE, *FLAGS)
            self.assertEqual(self.captions(), ["é 3"], ascii(saved))

    def test_mistakes_name_the_file_and_the_line(self):
        for line, message in {
            b"twice @ProfileSkip": "2:1: error: expected a function's name, ':' and tags",
            b"twice:": "2:1: error: expected a function's name, ':' and tags",
            b": @ProfileSkip": "2:3: error: expected a function's name before ':'",
            b"a,,b: @ProfileSkip": "2:1: error: expected a function's name on each side",
            b'"twice": @ProfileSkip': "2:1: error: a function's name takes no quotes",
            "tw\u200bice: @ProfileSkip".encode(): "2:3: error: the function's name holds an invis",
            b"other: @ProfileSkpi": "2:8: error: unknown tag '@ProfileSkpi'; did you mean",
            b"twice: @ProfileSkip hot": "2:21: error: expected the end of the line, or one of",
            b"twice: @ProfileSkip @ProfileSkip": "2:21: error: '@ProfileSkip' is on this line tw",
            "twice: @ProfileAlias(“a”)".encode(): "2:22: error: malformed '@ProfileAlias': "
                                                  "expected a string in straight double quotes",
            'twice: @ProfileAlias("é")'.encode("latin-1"): "2:23: error: the file is not UTF-8",
            "twice: @ProfileSkip\n".encode("utf-16-le"): "2:2: error: the file is not UTF-8",
            b'twice: @ProfileCaption("#m")': "2:8: error: '#m' in the caption of 'twice'",
        }.items():
            self.write("notes.txt", b"# first\r\n" + line)
            found = self.diagnostics(SOURCE, *FLAGS, status=1)
            self.assertEqual(len(found), 1, found)
            self.assertIn("notes.txt:" + message, found[0])

    def test_a_file_that_cannot_be_read(self):
        self.assertIn("cannot read the annotations in 'notes.txt': No such file",
                      self.diagnostics(SOURCE, *FLAGS, status=1)[0])
        os.mkfifo(self.dir / "notes.txt")
        self.assertIn("not a regular file", self.diagnostics(SOURCE, *FLAGS, status=1)[0])

    def caption_after(self, word, *command, **options):
        """Changes only the annotation file, and builds."""
        path = self.write("my notes.txt", f'twice: @ProfileCaption("{word} #n")\n')
        # ccache does not trust a file that is as new as the build.
        for each in self.dir.iterdir():
            age = 100 if each == path else 200
            os.utime(each, (time.time() - age,) * 2)
        self.execute(*command, **options)
        self.execute("gcc", "main.o", "-o", "prog")
        return self.captions()

    def test_make_recompiles(self):
        self.write("main.c", SOURCE)
        for flags in "-MD", "-MMD -MP", "-MMD -save-temps":
            (self.dir / "main.o").unlink(missing_ok=True)
            self.write("Makefile", f"CC = gcc\nCFLAGS = {flags} {PLUGIN} "
                       "'-fplugin-arg-ctrace-annotations=my notes.txt'\nmain.o:\n-include main.d\n")
            for word in "old", "new":
                self.assertEqual(self.caption_after(word, "make"), [f"{word} 3"], flags)
            self.execute("make", "--question")

    def test_ccache_recompiles(self):
        self.write("main.c", SOURCE)
        command = "ccache", "gcc", PLUGIN, *plugin_args("annotations=my notes.txt"), "-c", "main.c"
        for mode in "CCACHE_DIRECT", "CCACHE_NODIRECT", "CCACHE_DEPEND":
            env = {"CCACHE_DIR": str(self.dir / mode), mode: "1",
                   "CCACHE_SLOPPINESS": "include_file_ctime"}
            for word in "old", "new", "old":
                self.assertEqual(self.caption_after(word, *command, "-MD", env=env), [f"{word} 3"])
            kind = "preprocessed" if mode == "CCACHE_NODIRECT" else "direct"
            self.assertIn(f"{kind}_cache_hit\t1\n",
                          self.execute("ccache", "--print-stats", env=env).stdout)
