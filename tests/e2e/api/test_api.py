"""What the C API says of each call, in each of its outputs."""
import re
import statistics

from api_harness import LIBRARY, WITH_MEMORY, ApiCase, parse
from harness import ROOT, without_pauses

FLAGS = dict(TIME=1, MEMORY=2, CPU=4, CAPTION=8, ALIAS=16, GROUPS=32, HIGHLIGHT=64)

SUPERVISOR = r"""
    void *kept;
    CALLED void keep(void) { kept = malloc(32); }
    int main(void)
    {
        assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
        keep();
        assert(ctrace_end() == 0);

        struct ctrace_profile *p = ctrace_dump();
        assert(p->count == 2 && p->complete && p->utime >= 0 && p->stime >= 0);
        for (struct ctrace_entry *e = p->stack; e < p->stack + p->count; e++)
            fprintf(stderr, "%s %s:%d %d %d %ld %.3f %.3f\n", e->function, e->file ? e->file : "",
                    e->lineno, e->level, e->parent, e->bytes, e->usec, e->pusec);
        ctrace_profile_free(p);
        return ctrace_json(stdout);
    }
"""


class Fields(ApiCase):
    def test_a_function_that_keeps_32_bytes(self):
        for name, level, function in (("main.c", "-O0", "keep"), ("main.c", "-O2", "keep"),
                                      ("main.cc", "-O2", "keep()")):
            self.build(SUPERVISOR, level, name=name)
            result = self.execute("./prog")
            root, call = parse(result.stdout)["stack"]
            self.assertEqual((root["function"], root["file"], root["level"], root["bytes"]),
                             ("{main}", name, 0, 32))
            self.assertEqual(call, dict(file=name, lineno=6, function=function, level=1, parent=0,
                                        bytes=32, usec=call["usec"], pusec=call["pusec"]))
            self.assertGreater(call["pusec"], 0)
            self.assertGreater(root["usec"], call["usec"])
            self.assertEqual(result.stderr.splitlines(), [
                f"{{main}} {name}:-1 0 -1 32 {root['usec']:.3f} {root['pusec']:.3f}",
                f"{function} {name}:6 1 0 32 {call['usec']:.3f} {call['pusec']:.3f}"])

    def test_bytes_are_absent_without_the_watcher(self):
        self.build(SUPERVISOR, libraries=LIBRARY)
        result = self.execute("./prog")
        dump = parse(result.stdout)
        self.assertEqual(["bytes" in entry for entry in dump["stack"]], [False, False])
        self.assertIn("-lctrace-memory", dump["warnings"][0])
        self.assertEqual(result.stderr.count(f" {-2 ** 63} "), 2)

    def test_bytes_are_net_and_include_callees(self):
        self.build("""
            void *a, *b;
            CALLED void take(void) { a = malloc(100); b = strdup("12345"); }
            CALLED void give(void) { free(a); }
            CALLED void both(void) { take(); give(); b = realloc(b, 10); }
            int main(void) { ctrace_start(CTRACE_FLAG_ALL); both(); free(b); ctrace_json(stdout); }
        """)
        self.assertEqual([entry["bytes"] for entry in self.dump()["stack"]], [0, 10, 106, -100])

    def test_each_flag_gives_its_own_fields(self):
        self.build(r"""
            void *kept;
            struct Table {
                CTRACE_ALIAS("find") CTRACE_GROUP("db", "io") CTRACE_HIGHLIGHT
                CTRACE_CAPTION("row #key") CALLED void look(int key) { kept = malloc(key); }
            };
            int main(int, char **argv)
            {
                static_assert(CTRACE_FLAG_TIME == 1 && CTRACE_FLAG_MEMORY == 2 &&
                              CTRACE_FLAG_CPU == 4 && CTRACE_FLAG_CAPTION == 8 &&
                              CTRACE_FLAG_ALIAS == 16 && CTRACE_FLAG_GROUPS == 32 &&
                              CTRACE_FLAG_HIGHLIGHT == 64);
                unsigned flags = atoi(argv[1]);
                assert(ctrace_start(flags) == 0);
                Table().look(42);
                ctrace_profile *p = ctrace_dump();
                ctrace_entry e = p->stack[1];
                assert(p->flags == flags && !strcmp(e.class_name, "Table"));
                assert(!strcmp(e.function, flags & CTRACE_FLAG_ALIAS ? "find" : "look"));
                assert(!e.groups || (!strcmp(e.groups[1], "io") && !e.groups[2]));
                assert(!e.caption || !strcmp(e.caption, "row 42"));
                assert(flags == ((e.usec >= 0) | (e.bytes != CTRACE_NO_BYTES) << 1 |
                                 (p->utime >= 0) << 2 | !!e.caption << 3 |
                                 !strcmp(e.function, "find") << 4 | !!e.groups << 5 |
                                 (unsigned)e.highlight << 6));
                assert(ctrace_trace_event_json("t.json") == (flags & 1 ? 0 : -ENODATA));
                return ctrace_json(stdout) || ctrace_print(fopen("tree", "w"));
            }
        """, name="main.cc")
        for flags in (0, *FLAGS.values(), 127):
            dump = self.dump(flags)
            call = dump["stack"][1]
            given = dict(TIME="usec" in call or "pusec" in call, MEMORY="bytes" in call,
                         CPU="utime" in dump, CAPTION="caption" in call,
                         ALIAS=call["function"] == "find", GROUPS="groups" in call,
                         HIGHLIGHT="highlight" in call)
            self.assertEqual(given, {name: bool(flags & bit) for name, bit in FLAGS.items()})
            line = without_pauses((self.dir / "tree").read_text()).splitlines()[1]
            self.assertEqual((bool(re.search(r"\d [num]?s ", line)), "42 B" in line, "*" in line),
                             (given["TIME"], given["MEMORY"], given["HIGHLIGHT"]), line)

    def test_usec_leaves_out_what_pusec_gives(self):
        self.build("""
            CALLED void empty(void) { __asm__(""); }
            CALLED void busy(void) { for (int i = 0; i < 100; i++) empty(); __asm__(""); }
            CALLED void nap(void) { usleep(20000); }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                for (int i = 0; i < 51; i++)
                    busy();
                nap();
                return ctrace_json(stdout);
            }
        """)
        stack = self.dump()["stack"]
        shares = [entry["usec"] / sum(callee["pusec"] for callee in stack[at + 1:at + 101])
                  for at, entry in enumerate(stack) if entry["function"] == "busy"]
        self.assertLess(statistics.median(shares), 0.5)
        self.assertGreaterEqual(stack[-1]["usec"], 19900)
        self.assertLess(stack[-1]["usec"], stack[0]["usec"])

    def test_hostile_text_stays_text(self):
        self.build(r"""
            #include "tests/unit/support/hostile_text.h"
            CTRACE_CAPTION("#text") CTRACE_ALIAS("a\"</b>") static void say(const char *text)
            {
                CTRACE_INSPECT(text, text);
                CTRACE_INSPECT("twin \xfe", 1);
                CTRACE_INSPECT("twin \xfd", 2);
            }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                say(HOSTILE_TEXT);
                fputs(HOSTILE_TEXT_IN_JSON, stderr);
                return ctrace_json(stdout) || ctrace_trace_event_json("t.json") ||
                       ctrace_print(fopen("tree", "w"));
            }
        """, f"-I{ROOT}")
        result = self.execute("./prog")
        text = result.stderr.replace("\t\n", "\t\r")  # as it was before universal newlines
        dump = parse(result.stdout)
        self.assertEqual((dump["stack"][1]["function"], dump["stack"][1]["caption"]),
                         ('a"</b>', text))
        self.assertEqual({name: it["value"] for name, it in dump["inspect"].items()},
                         {text: text, "twin \ufffd": "2"})
        events = {event["name"]: event["args"]
                  for event in parse((self.dir / "t.json").read_text())["traceEvents"]}
        self.assertEqual((events['a"</b>']["caption"], events[text]["value"]), (text, text))
        lines = without_pauses((self.dir / "tree").read_bytes().decode()).split("\n")
        self.assertEqual([line.isprintable() for line in lines], [True] * 6)


class Example(ApiCase):
    def test_it_runs_clean_under_the_address_sanitizer(self):
        self.compile(ROOT / "examples/api.c", "-O2", "-fsanitize=address", *LIBRARY)
        self.assertIn('"load user 2"', self.execute("./prog", "t.json").stdout)

    def test_it_shows_what_was_kept(self):
        self.compile(ROOT / "examples/api.c", "-O2", "-Wall", "-Wextra", "-Werror", *WITH_MEMORY)
        output = self.execute("./prog").stdout
        self.assertIn('"load user 1" kept 36 bytes', output)
        self.assertIn(".id = 2, .name = Grace, .scores[0] = 7", output)
