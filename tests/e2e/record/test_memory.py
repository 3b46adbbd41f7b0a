"""`record --memory`, from the program to every output. test_heap_watcher.py has each function."""
import json
import re
import xml.etree.ElementTree as ElementTree

from harness import BUILD, ROOT, WORKLOADS, Case, calls_of
from lttng_harness import LttngCase

JEMALLOC = "libjemalloc.so.2"

PROLOGUE = """
#include <assert.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#define CALL __attribute__((noipa))
static void *volatile kept;
CALL void *make(size_t bytes) { return malloc(bytes); }
CALL void drop(void *block) { free(block); }
"""

SHOP = PROLOGUE + """
CALL void scratch(void) { drop(make(1000)); }
CALL void forget(void) { kept = make(30); }
CALL void *grow(void *block) { return realloc(block, 200); }
CALL void family(void) {
    void *block;
    assert(!posix_memalign(&block, 64, 1));
    void *blocks[] = { block, calloc(1, 2), aligned_alloc(4, 4), memalign(64, 8), valloc(16),
                       reallocarray(NULL, 4, 8) };
    for (int i = 0; i < 6; i++)
        free(kept = blocks[i]);
}
CALL void in_libc(void) { kept = strdup("four"); }
int main(void) {
    scratch(); scratch(); forget();
    kept = grow(make(50));
    family(); in_libc();
    return 0;
}
"""
# Allocated, freed and leaked.
SHOP_BYTES = {"make": (2080, 0, 30), "drop": (0, 2000, 0), "grow": (200, 50, 200),
              "family": (63, 63, 0), "in_libc": (5, 0, 5)}
SHOP_LEAKS = {"main;forget;make": 30, "main;grow": 200, "main;in_libc": 5}

HANDOVER = PROLOGUE + """
static void *blocks[4][BLOCKS];
static pthread_barrier_t turn;
CALL void *work(void *argument) {
    long self = (long)argument;
    for (int i = 0; i < BLOCKS; i++)
        blocks[self][i] = make(i % 100);
    pthread_barrier_wait(&turn);
    for (int i = 0; i < BLOCKS; i++)
        if (i != 7)
            drop(blocks[(self + 1) % 4][i]);
    return NULL;
}
int main(void) {
    pthread_t threads[4];
    pthread_barrier_init(&turn, NULL, 4);
    for (long i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}
"""

FORK = PROLOGUE + """
CALL void *parents(size_t bytes) { return malloc(bytes); }
CALL void *childs(size_t bytes) { return malloc(bytes); }
int main(void) {
    void *freed_by_child = parents(1), *freed_by_both = parents(20);
    if (!fork()) {
        kept = childs(300);
        kept = childs(4000);
        drop(freed_by_child);
        drop(freed_by_both);
        drop(childs(50000));
        exit(0);
    }
    wait(NULL);
    drop(freed_by_both);
    drop(parents(600000));
}
"""


class Measuring:
    """What must hold wherever the events go."""
    options = ()

    def watch(self, *command, **options):
        return self.record("--memory", *self.options, *(command or ["./prog"]), **options)

    def bytes(self, *arguments):
        """Of the functions that used the heap."""
        rows = {row["name"]: (row["allocated_bytes"], row["freed_bytes"], row["leaked_bytes"])
                for row in self.report(*arguments)["functions"]}
        return {name: row for name, row in rows.items() if any(row)}

    def test_each_function_and_path_gets_its_bytes(self):
        for level in "-O0", "-O2":
            self.compile(SHOP, level)
            self.watch()
            self.assertEqual(self.bytes(), SHOP_BYTES)
            self.assertEqual(self.stacks("--weight=leaked"), SHOP_LEAKS)

    def test_any_thread_may_free(self):
        self.compile(HANDOVER, "-O2", "-DBLOCKS=2000")
        self.watch()
        found = self.bytes()
        self.assertEqual(found["make"], (4 * 20 * 4950, 0, 4 * 7))
        self.assertEqual(found["drop"], (0, 4 * (20 * 4950 - 7), 0))

    def test_each_process_has_its_own_heap(self):
        self.compile(FORK, "-O2")
        self.watch()
        self.assertEqual(self.bytes(), {"parents": (600021, 0, 1), "childs": (54300, 0, 4300),
                                        "drop": (0, 650041, 0)})

    def test_allocation_after_a_jump_into_unprobed_code(self):
        self.compile(PROLOGUE + """
            #include <setjmp.h>
            static jmp_buf back;
            CALL void leave(int depth) {
                if (depth)
                    leave(depth - 1);
                else
                    longjmp(back, 1);
                kept = NULL;
            }
            CALL __attribute__((no_instrument_function)) void unprobed(int depth) {
                if (!setjmp(back))
                    leave(depth);
                kept = malloc(1);
            }
            int main(void) {
                for (int depth = 0; depth < 40; depth++)
                    unprobed(depth);
            }
            """, "-O2")
        self.watch()
        self.assertEqual(self.stacks("--weight=leaked"), {"main": 40})

    def test_allocator_of_the_programs_own_gets_a_message(self):
        self.compile(SHOP + """
            void *__libc_malloc(size_t);
            void *malloc(size_t bytes) { return __libc_malloc(bytes); }
            """)
        self.watch()
        self.assert_unseen()

    def assert_unseen(self):
        report = self.ctrace("report", "--format=json")
        self.assertIn("allocator", report.stderr)
        self.assertNotIn("allocated_bytes", report.stdout)
        self.assertEqual(calls_of(json.loads(report.stdout))["make"], 4)
        self.assertIn("allocator", self.ctrace("flame", "--weight=leaked", status=2).stderr)


class Files(Measuring, Case):
    def test_server(self):
        self.compile(WORKLOADS / "server.c", "-O2", "-DFAST")
        self.watch()
        found = self.bytes()
        self.assertEqual(found["open_session"], (76800, 0, 76800))
        self.assertEqual(found["parse"], (3000 * 4096, 3000 * 4096, 0))
        self.assertEqual(set(found), {"open_session", "parse", "main"})

    def test_totals_equal_valgrinds(self):
        source = PROLOGUE + """
            #include <glob.h>
            #include <regex.h>
            int main(void) {
                regex_t pattern;
                glob_t files;
                char *line = NULL;
                size_t room;
                FILE *file = fopen("main.c", "r");
                regcomp(&pattern, "(make|drop)[(][a-z_ *]+[)]", REG_EXTENDED);
                while (getline(&line, &room, file) > 0)
                    if (!regexec(&pattern, line, 0, NULL, 0))
                        fputs(line, stdout);
                regfree(&pattern);
                return glob("*.c", 0, NULL, &files);
            }
            """
        self.compile(source, "-O2", probes=False)
        summary = self.execute("valgrind", "--run-libc-freeres=no", "./prog").stderr
        leaked = re.search("in use at exit: (.*)", summary)[1]
        blocks, size = re.search(r"usage: (\S+) allocs, \S+ frees, (\S+) bytes", summary).groups()
        self.compile(source, "-O2")
        self.watch()
        info = self.ctrace("info").stdout
        self.assertRegex(info, f"Allocated: +{size} bytes in {blocks} blocks")
        self.assertRegex(info, f"Leaked: +{leaked}")

    def test_jemalloc(self):
        self.compile(SHOP, "-O2")
        self.watch(env={"LD_PRELOAD": JEMALLOC})
        self.assertEqual(self.bytes(), SHOP_BYTES)
        self.compile(SHOP, "-O2", f"-l:{JEMALLOC}")
        self.watch()
        self.assertEqual(self.bytes(), SHOP_BYTES)

    def test_cxx(self):
        source = """
            #include <string>
            #include <vector>
            struct alignas(64) wide { char bytes[128]; };
            void *volatile kept;
            __attribute__((noipa, flatten)) void containers() {
                std::vector<int> numbers(100);
                std::string text(99, 'x');
                kept = numbers.data();
                kept = text.data();
            }
            __attribute__((noipa)) void objects() {
                wide *one = new wide;
                kept = one;
                delete one;
                kept = new short[3];
            }
            int main() { containers(); objects(); }
            """
        for flags in [], [f"-l:{JEMALLOC}"], ["-static-libstdc++"]:
            self.compile(source, "-O2", *flags, name="main.cc")
            self.watch()
            self.assertEqual(self.bytes(), {"containers()": (500, 500, 0),
                                            "objects()": (134, 128, 6)}, flags)

    def test_stdio(self):
        self.compile(PROLOGUE + """
            CALL FILE *open_file(void) { return fopen("main.c", "r"); }
            CALL void close_file(FILE *file) { fclose(file); }
            int main(void) { close_file(open_file()); open_file(); }
            """, "-O2")
        self.watch()
        found = self.bytes()
        size = found["close_file"][1]
        self.assertGreater(size, 200)
        self.assertEqual(found, {"open_file": (2 * size, 0, size), "close_file": (0, size, 0)})

    def test_frees_after_main_and_at_a_threads_end_are_no_leaks(self):
        self.compile("""
            #include <stdlib.h>
            void *library_block;
            __attribute__((destructor)) static void end(void) { free(library_block); }
            """, "-shared", "-fPIC", name="library.c", output="library.so", probes=False)
        self.compile(PROLOGUE + """
            extern void *library_block;
            static pthread_key_t key;
            static void *late;
            static void at_exit(void) { free(kept); }
            __attribute__((destructor)) static void end(void) { free(late); }
            CALL void *work(void *unused) { pthread_setspecific(key, make(1)); return unused; }
            int main(void) {
                pthread_t thread;
                pthread_key_create(&key, free);
                pthread_create(&thread, NULL, work, NULL);
                pthread_join(thread, NULL);
                kept = make(20), late = make(300), library_block = make(4000);
                atexit(at_exit);
            }
            """, "-O2", self.dir / "library.so")
        self.watch()
        self.assertEqual(self.bytes()["make"], (4321, 0, 0))

    def test_thread_without_probes_may_free(self):
        self.compile(PROLOGUE + """
            int main(void) {
                pthread_t thread;
                pthread_create(&thread, NULL, (void *(*)(void *))free, make(10));
                pthread_join(thread, NULL);
            }
            """, "-O2", "-w")
        self.watch()
        self.assertEqual(self.bytes()["make"], (10, 0, 0))

    def test_many_blocks_between_threads(self):
        self.compile(HANDOVER, "-O2", "-DBLOCKS=50000")
        for preload in "", JEMALLOC:
            self.watch(env={"LD_PRELOAD": preload})
            self.assertEqual(self.bytes()["make"], (4 * 500 * 4950, 0, 4 * 7))

    def test_forks_and_signals_amid_allocations(self):
        self.compile(PROLOGUE + """
            static volatile int done;
            CALL void tick(int signal_number) {}
            CALL void *churn(void *unused) {
                while (!done)
                    drop(make(24));
                return unused;
            }
            CALL void *childs(void) { return malloc(8); }
            int main(void) {
                pthread_t thread;
                signal(SIGALRM, tick);
                setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
                pthread_create(&thread, NULL, churn, NULL);
                for (int i = 0; i < 20; i++) {
                    if (!fork())
                        _exit(!childs());
                    wait(NULL);
                }
                done = 1;
                pthread_join(thread, NULL);
            }
            """, "-O2")
        self.watch(timeout=60)
        found, total = self.bytes(), 24 * calls_of(self.report())["make"]
        self.assertEqual([found["make"], found["drop"], found["childs"]],
                         [(total, 0, 0), (0, total, 0), (160, 0, 160)])
        self.assertNotIn("tick", found)

    def test_allocation_after_a_jump_belongs_to_where_it_landed(self):
        self.compile(PROLOGUE + """
            #include <setjmp.h>
            static jmp_buf back;
            CALL void leave(void) { longjmp(back, 1); }
            int main(void) {
                if (!setjmp(back))
                    leave();
                kept = malloc(9);
            }
            """, "-O2")
        self.watch()
        self.assertEqual(self.stacks("--weight=leaked"), {"main": 9})

    def test_filters_do_not_hide_a_free(self):
        self.compile(SHOP, "-O2")
        self.watch()
        self.assertEqual(self.bytes("--inside", "make"), {"make": SHOP_BYTES["make"]})
        self.watch("--inside", "make", "./prog")
        self.assertEqual(self.bytes(), {"make": SHOP_BYTES["make"]})

    def test_pictures(self):
        self.compile(SHOP, "-O2")
        self.watch()
        self.assertEqual(self.stacks("--weight=allocated"), {
            "main;scratch;make": 2000, "main;forget;make": 30, "main;make": 50, "main;grow": 200,
            "main;family": 63, "main;in_libc": 5})
        for weight, has_scratch in ("allocated", True), ("leaked", False):
            svg = ElementTree.fromstring(self.ctrace("flame", f"--weight={weight}").stdout)
            labels = " ".join(title.text for title in svg.findall(".//{*}title"))
            self.assertIn("forget", labels)
            self.assertEqual("scratch" in labels, has_scratch)

    def test_timeline_has_a_heap_counter(self):
        self.compile(SHOP, "-O2")
        self.watch()
        events = json.loads(self.ctrace("export").stdout)["traceEvents"]
        levels = [sum(event["args"].values())
                  for event in sorted(events, key=lambda event: event.get("ts", 0))
                  if event["ph"] == "C"]
        self.assertEqual((max(levels), levels[-1]), (1000, 235))

    def test_forp_has_the_net_change_with_callees(self):
        self.compile(SHOP, "-O2")
        self.watch()
        stack = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual([(entry["function"], entry["bytes"]) for entry in stack], [
            ("{main}", 235), ("main", 235),
            *[("scratch", 0), ("make", 1000), ("drop", -1000)] * 2, ("forget", 30), ("make", 30),
            ("make", 50), ("grow", 150), ("family", 0), ("in_libc", 5)])

    def test_without_the_option_there_are_no_bytes(self):
        self.compile(SHOP, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace-memory")
        self.record()
        self.assertNotIn("allocated_bytes", self.report()["functions"][0])
        self.assertIn("--memory", self.ctrace("flame", "--weight=leaked", status=2).stderr)

    def test_without_a_launcher(self):
        env = {"CTRACE_OUTPUT": "linked", "CTRACE_OPTIONS": "--memory"}
        self.compile(SHOP, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace-memory")
        self.execute("./prog", env=env)
        self.assertEqual(self.bytes("linked"), SHOP_BYTES)
        self.compile(SHOP)
        self.execute("./prog", env={**env, "CTRACE_OUTPUT": "ctrace.data"})
        self.assert_unseen()

    def test_script_that_preloads_another_allocator_first(self):
        self.compile(SHOP)
        said = self.watch("sh", "-c", f'LD_PRELOAD="{JEMALLOC} $LD_PRELOAD" ./prog').stderr
        self.assertIn("allocator", said)
        self.assert_unseen()

    def test_address_sanitizer_runs_as_it_does_unrecorded(self):
        own_defaults = 'const char *__asan_default_options(void) { return "detect_leaks=0"; }'
        self.compile(SHOP + own_defaults, "-fsanitize=address")
        self.assertNotIn("ASan", self.watch().stderr)
        self.assert_unseen()
        self.compile(SHOP, "-fsanitize=address")
        plain = self.execute("./prog", status=1).stderr
        summary = re.search("SUMMARY.*leaked.*", plain).group()
        self.assertIn(summary, self.watch(status=1).stderr)

    def test_example(self):
        self.compile(ROOT / "examples" / "leak.c", "-O2", "-Wall", "-Wextra", "-Werror")
        self.watch()
        self.assertEqual(self.stacks("--weight=leaked"),
                         {"main;parse_setting;copy_text": 250 * len("verbose\0")})


class Summary(Measuring, Case):
    options = ["--summary"]


class PackedLttng(Measuring, LttngCase):
    options = ["--lttng"]


class LttngEvents(Measuring, LttngCase):
    options = ["--lttng=events"]
