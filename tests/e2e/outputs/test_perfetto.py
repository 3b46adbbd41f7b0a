"""The timelines of `export`, as Perfetto's engine reads them."""
import collections
import json
import shutil
import unittest

import perfetto_engine
from exported import COUNTING, HOSTILE, HOSTILE_NAMES, SHOP, from_mid_nap, line_of
from harness import ROOT, Case, calls_of
from lttng_harness import BABELTRACE, FILTER
from outputs.test_arithmetic import STALLED

# Instants have no source, and the slices of states and notices are on other tracks.
CALLS = """(select s.*, t.utid from slice s join thread_track t on t.id = s.track_id
            where extract_arg(s.arg_set_id, 'source.line_number') is not null)"""


class Perfetto(Case):
    shows_library_calls = True

    @classmethod
    def setUpClass(cls):
        if not perfetto_engine.engine_folder():
            if shutil.which("micromamba"):
                raise AssertionError("run scripts/install-perfetto")
            raise unittest.SkipTest("scripts/install-perfetto needs micromamba")
        cls.engine = cls.enterClassContext(perfetto_engine.Engine())

    def load(self, *arguments, name="app.pftrace"):
        warnings = self.ctrace("export", "-o", name, *arguments).stderr
        self.engine.load(self.dir / name)
        return warnings

    def values(self, sql):
        return [value for value, in self.engine.query(sql)]

    def arguments(self, name):
        """Those of the first slice with this name."""
        rows = self.engine.query(f"""
            select key, coalesce(string_value, int_value) from args where arg_set_id =
                (select arg_set_id from slice where name = '{name}' order by ts limit 1)""")
        return {key.removeprefix("debug.").removeprefix("args."): value for key, value in rows}

    def notices(self):
        return set(self.values("select s.name from slice s join process_track t "
                               "on t.id = s.track_id where s.dur > 0"))

    def assert_like_report(self, *arguments):
        """Calls and times of every function, to the nanosecond."""
        rows = self.engine.query(f"""
            select id, parent_id, name, dur, extract_arg(arg_set_id, 'debug.resumed')
            from {CALLS} order by id""")
        stacks = {None: ()}
        found = {key: collections.Counter() for key in ("calls", "self_ns", "total_ns")}
        for number, parent, name, duration, is_resumed in rows:
            stacks[number] = (*stacks[parent], name)
            found["calls"][name] += not is_resumed
            found["self_ns"][name] += duration
            found["total_ns"][name] += duration * (name not in stacks[parent])
            if stacks[parent]:
                found["self_ns"][stacks[parent][-1]] -= duration
        self.assertGreater(len(rows), 1)
        report = self.report("--raw", *arguments)
        for key, amounts in found.items():
            expected = collections.Counter()
            for row in report["functions"]:
                expected[row["name"]] += row[key]
            self.assertEqual(amounts, expected, key)

    def test_calls_have_their_times_places_and_annotations(self):
        self.compile(SHOP, "-O1")
        self.record("./prog", "secret")
        self.load(name="app.pftrace.gz")
        self.assert_like_report()
        self.assertEqual(self.notices(), set())
        price = self.arguments("price")
        del price["source_location_iid"]
        self.assertEqual(price, {
            "caption": "1 costs 7", "highlight": 1, "source.file_name": "main.c",
            "source.line_number": line_of("int price", SHOP),
            "source.function_name": f"price, called at main.c:{line_of('price(1)', SHOP)}"})
        self.assertEqual(self.values("select distinct category from slice where name = 'price'"),
                         ["money,maths"])
        self.assertEqual(self.arguments("qsort")["library"], 1)
        self.assertEqual(self.engine.query("select p.name, t.name from thread t join process p "
                                           "using (upid) where t.tid order by t.name"),
                         [("prog", "clerk"), ("prog", "prog")])

    def test_measures_the_heap_and_thread_states(self):
        self.compile(SHOP, "-O1")
        self.record("--memory", "--cpu", "./prog")
        self.load("--raw")
        self.assertEqual(self.arguments("take")["allocated_bytes"], 100)
        self.assertEqual(self.arguments("give")["net_bytes"], -100)
        heap = self.values("select value from counter c join process_counter_track t "
                           "on t.id = c.track_id where name = 'heap' order by ts")
        self.assertEqual([size - heap[-2] for size in heap[-3:]], [100, 0, 100])
        states = dict(self.engine.query(f"""
            select s.name || '_ns', sum(min(s.ts + s.dur, c.ts + c.dur) - max(s.ts, c.ts))
            from {CALLS} c join thread_track t using (utid) join slice s on s.track_id = t.id
            where c.name = 'main' and t.name glob 'state of *'
                and s.ts < c.ts + c.dur and s.ts + s.dur > c.ts group by 1"""))
        self.assertLessEqual({"running_ns", "blocked_ns"}, set(states))
        self.assertEqual(states, {key: amount for key, amount in self.arguments("main").items()
                                  if key.endswith("_ns")})

    def assert_events(self):
        self.assertEqual(self.engine.query("select name, value from counter c join counter_track t "
                                           "on t.id = c.track_id order by ts"),
                         [("submitted", value) for value in (0.5, 1.5, 2.5)])
        self.assertEqual(self.engine.query("""
            select a.name, p.name, q.name from flow
            join slice a on a.id = slice_out join slice p on p.id = a.parent_id
            join slice b on b.id = slice_in join slice q on q.id = b.parent_id order by 1"""),
                         [(f"flow {n}", "submit", "lookup") for n in range(3)])
        self.assertEqual(self.values("select name from slice where name glob '<b>*' order by ts"),
                         [f"<b>served</b> {n}" for n in range(3)])
        self.assertLessEqual({"region": 1, "caption": "request 0"}.items(),
                             self.arguments("lookup").items())

    def test_counters_marks_and_flows_from_every_kind_of_trace(self):
        self.compile(ROOT / "tests/programs/pipeline.c", "-O2")
        for options in [], ["--lttng=events"]:
            with self.subTest(options):
                self.record(*options, "./prog")
                self.load()
                self.assert_events()
                self.assert_like_report()
        self.execute(*BABELTRACE, "ctrace.data", *FILTER, "--component=sink.ctrace.perfetto",
                     '--params=path="sunk"')
        self.engine.load(self.dir / "sunk")
        self.assert_events()

    def test_kept_calls(self):
        self.compile(ROOT / "tests/programs/pipeline.c", "-O2")
        self.record("--keep-slow=lookup:20ms", "./prog")
        self.load()
        self.assertIn("request 1", self.values(
            "select extract_arg(arg_set_id, 'debug.caption') from slice where dur >= 30e6"))
        self.assertIn("--keep-slow", "".join(self.notices()))

    def test_a_wait_for_a_lock(self):
        self.compile("""
            #include <pthread.h>
            #include <unistd.h>
            static pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER;
            static void *knock(void *unused) { pthread_mutex_lock(&door); return unused; }
            int main(void) {
                pthread_t thread;
                pthread_mutex_lock(&door);
                pthread_create(&thread, 0, knock, 0);
                while (__atomic_load_n(&door.__data.__lock, __ATOMIC_RELAXED) != 2) usleep(1000);
                pthread_mutex_unlock(&door);
                pthread_join(thread, 0);
            }""")
        self.record()
        self.load()
        self.assertEqual(self.values("select p.name from slice s join slice p "
                                     "on p.id = s.parent_id where s.name = 'waits for door'"),
                         ["pthread_mutex_lock"])

    def test_a_pause_of_the_recorder(self):
        self.compile(STALLED)
        self.record("strace", "-o/dev/null", "-e", "inject=futex:delay_exit=200ms", "./prog")
        self.load("--inside=hold")
        self.assertGreater(*self.values(
            "select max(extract_arg(arg_set_id, 'debug.paused_ns')) from slice"), 2e8)

    def test_filters_and_traces_with_the_same_pid(self):
        self.compile(SHOP, "-O1")
        self.record()
        for option in "--hide=order", "--inside=even", from_mid_nap(self):
            with self.subTest(option):
                self.load(option)
                self.assert_like_report(option)
                self.assertIn(option.split("=")[0], "".join(self.notices()))
        shutil.copytree(self.dir / "ctrace.data", self.dir / "copy")
        self.load("ctrace.data", "copy")
        self.assert_like_report("ctrace.data", "copy")
        (pid, first), (_, second) = self.engine.query(
            "select pid, name from process where pid order by pid")
        self.assertEqual([first, second], ["prog", f"prog (pid {pid})"])

    def test_exec_and_a_sudden_death(self):
        self.compile("""
            #include <signal.h>
            #include <unistd.h>
            void before(char *self) { execl(self, self, "again", NULL); }
            void after(void) { raise(SIGKILL); }
            int main(int count, char **words) { count > 1 ? after() : before(words[0]); }""")
        self.record(status=137)
        self.load()
        self.assert_like_report()
        self.assertEqual(self.values("select name from process where pid"),
                         ["prog, killed by SIGKILL"])
        self.assertEqual(self.values(f"select count(distinct track_id) from {CALLS}"), [1])
        self.assertEqual(self.arguments("after")["unfinished"], 1)

    def test_counted_calls_show_as_they_do_in_json(self):
        self.compile(COUNTING, "-O1")
        self.record(env={"CTRACE_COUNTING": "all"})
        self.load()
        events = json.loads(self.ctrace("export").stdout)["traceEvents"]
        self.assertCountEqual(self.values(f"select name from {CALLS}"),
                              [event["name"] for event in events if event["ph"] == "X"])
        self.assertEqual(self.engine.query("""
            select p.name, extract_arg(p.arg_set_id, 'debug.counted')
            from slice s join slice p on p.id = s.parent_id where s.name = 'rare'"""),
                         [("middle", 1)])
        self.assertEqual(self.notices(), {"timed calls only"})
        self.assertIn("were only counted", str(self.arguments("timed calls only")))

    def test_users_text_stays_text_and_a_loss_is_told(self):
        self.compile(HOSTILE)
        self.record("--max-size=1M", "--every-call", "./prog", "fill")
        self.load()
        self.assertLessEqual(HOSTILE_NAMES, set(self.values("select distinct name from slice")))
        self.assertEqual(self.arguments("say")["caption"], "\x1b[31m\n\ufffd")
        self.assertEqual(self.notices(), {"incomplete trace"})
        self.assertEqual(self.values("select string_value from process join args using (arg_set_id)"
                                     " where key glob '*process_label*'"), ["incomplete trace"])
        calls = sum(calls_of(self.report()).values())
        self.assertEqual(self.values(f"select count(*) from {CALLS}"), [calls])
        self.assertLess((self.dir / "app.pftrace").stat().st_size / calls, 26)

    def test_both_timelines_fold_deep_calls(self):
        self.compile("""
            #include <ctrace.h>
            void dive(int n) { if (n) dive(n - 1); else CTRACE_MARK("bottom"); }
            void next(void) {}
            int main(void) { dive(599); dive(248); next(); }""")
        self.record()
        for name in "app.pftrace", "app.json":
            with self.subTest(name):
                self.assertIn("351 in all", self.load(name=name))
                self.assertEqual(self.engine.query("""
                    select name, count(*), max(depth) from slice
                    where name in ('dive', 'next', 'bottom', '[deeper calls]') group by 1"""),
                                 [("[deeper calls]", 1, 250), ("bottom", 2, 251),
                                  ("dive", 2 * 249, 249), ("next", 1, 1)])
                self.assertEqual(self.arguments("[deeper calls]")["caption"],
                                 "dive and 350 calls in it")
                self.assertEqual(self.notices(), {"deep calls folded"})
        self.load("--max-calls=10", name="app.json")
        self.assertEqual(self.notices(), {"deep calls folded", "longest calls only"})
