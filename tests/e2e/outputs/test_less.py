"""The options and defaults that make an output shorter: names, hiding, captions, flows, idling."""
import csv
import io
import json
import os
import pty
import re
import subprocess

from harness import CTRACE, Case, arcs_of, calls_of

SORTING = """
    #include <algorithm>
    #include <map>
    #include <string>
    #include <vector>
    #include "lib/weigh.h"
    struct Order { std::string name; int price; };
    using Orders = std::map<std::string, std::vector<Order>>;
    static int comparisons;
    static bool cheaper(const Order &a, const Order &b)
    { comparisons++; return weigh(a.price) < weigh(b.price); }
    int main() {
        Orders orders;
        for (int i = 0; i < 2000; i++)
            orders["all"].push_back({"order", i * 7919 % 1000});
        std::sort(orders["all"].begin(), orders["all"].end(), cheaper);
        __builtin_printf("%d", comparisons);
    }
"""

REQUESTS = """
    #include <ctrace.h>
    #include <pthread.h>
    static volatile long sink;
    __attribute__((noipa)) void tiny(void) { for (int i = 0; i < 20; i++) sink++; }
    __attribute__((noipa)) void scan(int n) { while (n--) tiny(); }
    __attribute__((noipa)) void other(void) { for (int i = 0; i < 20; i++) sink--; }
    __attribute__((noipa)) void fetch(int n) { while (n--) other(); }
    __attribute__((noipa)) void parse(void) { sink++; }
    /** @ProfileCaption("#kind -> #return") */
    __attribute__((noipa)) int handle(const char *kind, long id, int n) {
        parse();
        CTRACE_FLOW(id);
        *kind == 's' ? scan(n) : fetch(n);
        return id % 2;
    }
    __attribute__((noipa)) void *reply(void *id) { CTRACE_FLOW((long)id); parse(); return 0; }
    int main(int argc, char **argv) {
        pthread_t thread;
        for (long id = 0; id < 10; id++)
            handle(id < 3 ? "scan" : "get", id, argc > 1 ? 3000000 : 5);
        pthread_create(&thread, 0, reply, (void *)7);
        pthread_join(thread, 0);
    }
"""

POOL = """
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <sys/socket.h>
    #include <time.h>
    #include <unistd.h>
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t jobs = PTHREAD_COND_INITIALIZER;
    static int ends[2];
    __attribute__((noipa)) void await_job(void) { pthread_cond_wait(&jobs, &lock); }
    void *pool_worker(void *unused) { pthread_mutex_lock(&lock); for (;;) await_job(); }
    void *watch_socket(void *byte) {
        pthread_setname_np(pthread_self(), "watcher");
        return (void *)recv(ends[0], &byte, 1, 0);
    }
    __attribute__((noipa)) void work(void) { while (clock() < CLOCKS_PER_SEC) ; }
    int main(int argc, char **argv) {
        pthread_t thread;
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return 1;
        for (int i = 0; i < 4; i++)
            pthread_create(&thread, 0, i ? pool_worker : watch_socket, 0);
        argc > 1 ? (void)usleep(200000) : work();
        usleep(100000 * (argc > 1));
    }
"""


class Names(Case):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.write("lib/weigh.h", "static inline int half(int n) { return n / 2; }\n"
                                  "static inline int weigh(int n) { return half(n) + n; }\n")
        self.compile(SORTING, "-O0", name="main.cc")
        self.comparisons = int(self.record("--every-call", "./prog").stdout)

    def test_every_output_has_short_and_distinct_names(self):
        rows = self.report()["functions"]
        short = {row["name"]: row["short_name"] for row in rows}
        self.assertGreater(max(map(len, short)), 1000)
        self.assertEqual(len(set(short.values())), len(short))
        self.assertEqual([name for name in short if len(name) <= 80 and short[name] != name], [])
        self.assertIn("std::map<string, vector<Order>>::operator[](string&&)", short.values())
        table = csv.DictReader(io.StringIO(self.ctrace("report", "--format=csv").stdout))
        self.assertEqual({row["name"]: row["short_name"] for row in table}, short)

        longest = max(short, key=len)
        for command in ["report"], ["report", "--by=line"], ["replay"], ["export"]:
            self.assertNotIn(longest, self.ctrace(*command).stdout, command)
            self.assertNotIn(longest, self.ctrace(*command, "--names=short").stdout, command)
            self.assertIn(longest, self.ctrace(*command, "--names=full").stdout, command)
        self.assertLessEqual(max(map(len, self.ctrace("report", "-p").stdout.splitlines())), 200)
        self.assertIn(longest, self.ctrace("export", "--format=folded").stdout)
        timeline = json.loads(self.ctrace("export", "--max-calls=0").stdout)["traceEvents"]
        self.assertEqual(len({event["name"] for event in timeline if event["ph"] == "X"}),
                         len(short))
        for command in "flame", "html":
            self.assertIn("Order…", self.ctrace(command).stdout)

        of_string = next(name for name in short if short[name].startswith("std::string::"))
        for name in longest, of_string:
            copied = self.ctrace("report", "--inside", short[name], status=2).stderr
            advice = re.search(r"did you mean '(.*)'", copied)[1]
            self.assertIn(name, calls_of(self.report("--inside", advice)))

    def test_hidden_functions_are_charged_to_their_callers(self):
        whole = sum(row["self_ns"] for row in self.report()["functions"])
        cheaper = "cheaper(Order const&, Order const&)"
        own = self.report("--hide-system")
        self.assertEqual({row["file"] for row in own["functions"]}, {"main.cc", "lib/weigh.h"})
        self.assertEqual(arcs_of(own)[f"main>{cheaper}"], self.comparisons)
        self.assertEqual(sum(row["self_ns"] for row in own["functions"]), whole)
        self.assertEqual(own["filters"], {"reading": "--hide-system"})

        self.assertEqual(arcs_of(self.report("--hide=weigh"))[f"{cheaper}>half(int)"],
                         2 * self.comparisons)
        for glob in "weigh.h", "lib", "lib/", "*.h", self.dir / "lib":
            calls = calls_of(self.report("--hide-file", glob))
            self.assertEqual({"weigh(int)", "half(int)", cheaper} & calls.keys(), {cheaper}, glob)
        self.assertIn("main", calls_of(self.report("--hide=main")))
        self.assertIn("did you mean 'weigh.h'",
                      self.ctrace("report", "--hide-file=wiegh.h", status=2).stderr)
        self.assertIn("no function", self.ctrace("report", "--hide=absent", status=2).stderr)

    def test_a_line_says_when_system_code_has_the_time(self):
        self.compile("#include <stdlib.h>\n#include <string.h>\n"
                     "int main(void) { return *(char *)memset(malloc(1 << 27), 0, 1 << 27); }",
                     "-fno-builtin")
        self.record()
        for command in "report", "flame", "html":
            self.assertRegex(self.ctrace(command).stdout,
                             r"headers have \d+.*(--hide-system|'System code' off) charges")
            self.assertNotIn("headers have", self.ctrace(command, "--hide-system").stdout)


class Requests(Case):
    def test_a_caption_or_a_flow_chooses_whole_calls(self):
        self.compile(REQUESTS, "-O2")
        for mode in [], ["--keep-slow=handle:1ns"]:
            self.record(*mode, "./prog")
            self.assertEqual(re.findall(r'"(.*)"', self.replay("--caption=* -> 1,get -> 0",
                                                               "--flow=2,3,4")),
                             ["get -> 1", "get -> 0"])
        self.record()
        self.assertEqual(calls_of(self.report("--caption=scan*")),
                         {"handle": 3, "parse": 3, "scan": 3, "tiny": 15})
        self.assertEqual(calls_of(self.report("--caption=* -> 1", "--inside=parse")), {"parse": 5})
        self.assertEqual(calls_of(self.report("--flow=0x7")),
                         {"handle": 1, "reply": 1, "parse": 2, "fetch": 1, "other": 5})
        for option, cause in (("--caption=scan", "one is 'scan -> 0'"), ("--flow=12", "no flow 12"),
                              ("--flow=seven", "no id")):
            self.assertIn(cause, self.ctrace("report", option, status=2).stderr)
        self.record("--summary", "./prog")
        self.assertIn("is a summary", self.ctrace("report", "--flow=7", status=2).stderr)

    def test_a_call_that_is_cut_makes_the_result_incomplete(self):
        self.compile("""
            #include <ucontext.h>
            static ucontext_t outer, inner;
            static char stack[65536];
            /** @ProfileCaption("#name") */
            void handle(const char *name) { if (*name == 'y') swapcontext(&inner, &outer); }
            void fiber(void) { handle("yields"); }
            int main(void) {
                getcontext(&inner);
                inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                inner.uc_link = &outer;
                makecontext(&inner, fiber, 0);
                swapcontext(&outer, &inner);
                handle("runs");
                swapcontext(&outer, &inner);
            }""")
        self.record()
        self.assertTrue(self.report("--caption=runs")["complete"])
        self.assertFalse(self.report("--caption=yields")["complete"])

    def test_counted_callees_keep_their_time(self):
        self.compile(REQUESTS, "-O2")
        self.record("./prog", "long")
        everything = {row["name"]: row for row in self.report()["functions"]}
        chosen = {row["name"]: row for row in self.report("--caption=scan*")["functions"]}
        self.assertLess(chosen["tiny"]["timed_calls"], chosen["tiny"]["calls"] / 2)
        self.assertEqual(chosen["tiny"]["calls"], 9000000)
        self.assertAlmostEqual(chosen["tiny"]["self_ns"] / everything["tiny"]["self_ns"], 1,
                               delta=0.1)
        self.assertEqual(chosen.keys(), {"handle", "parse", "scan", "tiny"})


class Idle(Case):
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.compile(POOL, "-O2")

    def shares(self, *options):
        lines = self.ctrace("report", "-bp", *options).stdout.splitlines()
        return {line.split()[-1]: float(line.split()[0]) for line in lines
                if re.match(r" *\d+\.\d\d ", line)}

    def test_the_waits_of_idle_threads_are_one_line(self):
        for mode in [], ["--cpu"], ["--summary"]:
            self.record(*mode, "./prog")
            for command in (["report"], ["report", "--hide-system"], ["report", "--by=file"],
                            ["flame"], ["html"]):
                self.assertRegex(self.ctrace(*command).stdout,
                                 r"4 idle threads .*waited [\d.]+ s.* in .*--idle", (mode, command))
                self.assertNotIn("That is left out", self.ctrace(*command, "--idle").stdout)
            shares = self.shares()
            self.assertGreater(shares["work"] + shares["clock"], 90)
            self.assertGreater(self.shares("--hide-system")["work"], 90)
            self.assertGreater(self.shares("--idle")["pthread_cond_wait"], 50)
            self.assertRegex(self.ctrace("report", "-bp").stdout, r" 3 .* await_job\n")
            rows = {row["name"]: row for row in self.report()["functions"]}
            self.assertGreater(rows["pthread_cond_wait"]["self_ns"], 2 * rows["main"]["total_ns"])
            waited_ns = rows["pthread_cond_wait"]["self_ns"]
            self.assertIn(f",{waited_ns},", self.ctrace("report", "--format=csv").stdout)
            self.assertGreaterEqual(sum(ns for path, ns in self.stacks().items()
                                        if path.endswith(";pthread_cond_wait")), waited_ns)

    def test_diff_compares_the_work(self):
        self.record("-o", "old", "./prog")
        self.record("-o", "new", "./prog")

        def old_seconds(*options):
            text = self.ctrace("diff", "old", "new", *options, status=None).stdout
            amount, unit = re.search(r"from ([\d.]+) (m?s)", text).groups()
            return float(amount) / (1000 if unit == "ms" else 1)

        self.assertIn("8 idle threads", self.ctrace("diff", "old", "new").stdout)
        for options in ["--idle"], ["--fail-above=time:5%"]:
            self.assertAlmostEqual(old_seconds(*options) / old_seconds(), 5, delta=0.5)

    def test_threads_are_gathered_and_labelled(self):
        self.record()
        for command in ["report", "--by=thread"], ["info"], ["stat"]:
            text = self.ctrace(*command).stdout
            self.assertRegex(text, r"4 idle threads \(((watcher|pool_worker)(, )?){2}\)")
            listed = self.ctrace(*command, "--idle").stdout
            self.assertEqual(len(re.findall(r"pool_worker(:| \(pid|\n)", listed)), 3)
        self.assertEqual(self.replay("--depth=1").count(" (pool_worker)\n"), 3)
        self.assertEqual(sorted(event["args"]["name"] for event in json.loads(
            self.ctrace("export", "--depth=1").stdout)["traceEvents"]
            if event["name"] == "thread_name"), [*["pool_worker"] * 3, "prog", "watcher"])
        self.assertRegex(self.ctrace("report", "--spread").stdout, r" 3( +-){4}  await_job\n")
        self.assertRegex(self.ctrace("locks").stdout, r"Idle threads waited .* for jobs\.")
        self.assertIn("1. jobs", self.ctrace("locks", "--idle").stdout)
        self.assertGreater(self.shares("--inside=await_job")["pthread_cond_wait"], 90)

    def test_a_wait_after_the_work_is_a_stall(self):
        self.compile("""
            #include <pthread.h>
            #include <time.h>
            #include <unistd.h>
            void *load(void *unused) { while (clock() < CLOCKS_PER_SEC / 50) ; return unused; }
            void handle(int id) { if (id == 7) usleep(300000); }
            int main(void) {
                pthread_t loader;
                pthread_create(&loader, 0, load, 0);
                pthread_join(loader, 0);
                for (int id = 0; id < 20; id++) handle(id);
            }""", output="stalls")
        self.record("-o", "busy", "./prog")
        for mode in ["--summary"], []:
            self.record(*mode, "./stalls")
            self.assertGreater(self.shares()["usleep"], 50)
            self.assertGreater(self.shares("busy", "ctrace.data")["usleep"], 10)
        self.assertIn("ctrace slowest handle", self.ctrace("slowest").stdout)

    def test_waiting_is_the_answer_where_nothing_works(self):
        self.record("./prog", "sleep")
        text = self.ctrace("report").stdout
        self.assertNotIn("idle thread", text)
        option = re.match(r"Waiting has \d+.*\. (-P\S+)", text)[1]
        self.assertFalse({"pthread_cond_wait", "recv", "usleep"} & self.shares(option).keys())
        self.assertRegex(self.ctrace("report", "--hide-system").stdout,
                         r"had a CPU for only .* 'ctrace record --cpu'")


class Terminal(Case):
    def on_terminal(self, *arguments, status=0, **variables):
        env = {name: value for name, value in os.environ.items() if "PAGER" not in name}
        ours, theirs = pty.openpty()
        with subprocess.Popen([CTRACE, *arguments], cwd=self.dir, env={**env, **variables},
                              stdin=theirs, stdout=theirs, stderr=theirs) as child:
            os.close(theirs)
            shown = b""
            try:
                while True:
                    shown += os.read(ours, 65536)
            except OSError:
                os.close(ours)
        self.assertEqual(child.returncode, status, shown)
        return shown.decode().replace("\r\n", "\n")

    def test_output_goes_through_the_pager(self):
        self.compile(REQUESTS, "-O2")
        self.record("--every-call", "--depth=3", "./prog")
        paging = {"PAGER": "sed 's/^/paged /'"}
        self.assertRegex(self.on_terminal("report", **paging), r"paged .* \d+ ns .* parse\n")
        self.assertIn("\x1b[", self.on_terminal("replay", TERM="xterm", NO_COLOR="", **paging))
        self.assertEqual(self.on_terminal("info", CTRACE_PAGER='echo "$LESS"', **paging),
                         os.environ.get("LESS", "FRX") + "\n")
        for text in (self.on_terminal("report", "--no-pager", **paging),
                     self.on_terminal("report", CTRACE_PAGER="", **paging),
                     self.ctrace("report", env=paging).stdout):
            self.assertIn("\nFlat profile:", text)
        self.assertRegex(self.on_terminal("report", "absent", status=2, **paging), r"\Actrace: ")
        self.assertIn("-o app.svg", self.on_terminal("flame", status=2))
        self.assertIn("the pager 'absent-pager' failed",
                      self.on_terminal("report", status=2, PAGER="absent-pager"))

    def test_quitting_the_pager_early_is_no_failure(self):
        self.compile("void f(void) {}\nint main(void) { for (int i = 0; i < 50000; i++) f(); }")
        self.record()
        self.assertEqual(self.on_terminal("replay", PAGER="head -n 2").count("\n"), 2)
