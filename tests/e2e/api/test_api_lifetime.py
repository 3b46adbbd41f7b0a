"""What a collection covers from ctrace_start() to its end, whatever the program does meanwhile."""
import json

from api_harness import ApiCase, parse, tree
from harness import CTRACE, calls_of
from lttng_harness import LttngCase


class Lifetime(ApiCase):
    def test_starts_and_ends_at_any_depth_and_again(self):
        source = r"""
            CALLED void leaf(void) { __asm__(""); }
            CALLED void begin(void) { assert(ctrace_start(CTRACE_FLAG_ALL) == 0); leaf(); }
            CALLED void outer_begin(void) { begin(); leaf(); }
            CALLED void end(void) { leaf(); assert(ctrace_end() == 0); leaf(); }
            CALLED void outer_end(void) { end(); leaf(); }
            int main(void)
            {
                for (int i = 0; i < 3; i++) {
                    outer_begin();
                    outer_end();
                    ctrace_json(stdout);
                    putchar('\f');
                }
            }
        """
        for level in ("-O0", "-O2"):
            self.build(source, level)
            dumps = self.dumps("./prog")
            self.assertEqual([tree(dump) for dump in dumps],
                             [["leaf", "leaf", "outer_end", " end", "  leaf"]] * 3)
            self.assertEqual([(entry["parent"], "unfinished" in entry)
                              for entry in dumps[2]["stack"][1:]],
                             [(0, False), (0, False), (0, True), (3, True), (4, False)])

    def test_nothing_lingers_from_an_earlier_collection(self):
        self.build(r"""
            void *block;
            volatile int rounds = 2;
            CALLED void take(void) { block = malloc(20); }
            CALLED void give(void) { free(block); }
            CALLED void stop(void) { ctrace_end(); }
            int main(void)
            {
                for (int i = 0; i < rounds; i++) {
                    take();
                    ctrace_start(CTRACE_FLAG_ALL);
                    give();
                    take();
                    stop();
                    give();
                    ctrace_json(stdout);
                    putchar('\f');
                }
            }
        """)
        self.assertEqual([[(entry["function"], entry["lineno"], entry["bytes"])
                           for entry in dump["stack"][1:]] for dump in self.dumps("./prog")],
                         [[("give", 11, 0), ("take", 12, 20), ("stop", 13, 0)]] * 2)

    def test_a_small_stack_is_enough(self):
        self.build("""
            CALLED void visit(void) { CTRACE_INSPECT("stream", stdin); }
            static void *run(void *unused)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                visit();
                assert(!ctrace_json(stdout) && !ctrace_print(fopen("tree", "w")));
                assert(!ctrace_trace_event_json("t.json") && ctrace_dump());
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                pthread_attr_t attributes;
                pthread_attr_init(&attributes);
                assert(pthread_attr_setstacksize(&attributes, 32 << 10) == 0);
                return pthread_create(&thread, &attributes, run, 0) || pthread_join(thread, 0);
            }
        """)
        self.assertEqual(tree(self.dump()), ["visit"])

    def test_misuse_returns_errors(self):
        self.write("old.json", "old")
        self.build(r"""
            #include <signal.h>
            #include <sys/resource.h>
            static ssize_t call_again(void *result, const char *bytes, size_t size)
            {
                *(int *)result = ctrace_start(0) + !bytes;
                return size;
            }
            int main(void)
            {
                int inner = 0;
                assert(ctrace_end() == -EALREADY);
                assert(!ctrace_dump() && errno == ENODATA);
                assert(ctrace_print(stdout) == -ENODATA && ctrace_json(stdout) == -ENODATA);
                assert(ctrace_start(0x80) == -EINVAL);
                assert(ctrace_set_limit(1) == -EINVAL && ctrace_set_limit(-1) == -EINVAL);
                errno = EDOM;
                assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                assert(ctrace_start(CTRACE_FLAG_ALL) == -EALREADY);
                assert(ctrace_print(NULL) == -EINVAL && ctrace_json(NULL) == -EINVAL);
                assert(ctrace_trace_event_json(NULL) == -EINVAL);
                assert(ctrace_end() == 0 && ctrace_end() == -EALREADY);
                assert(ctrace_trace_event_json("no/such/folder") == -ENOENT);
                assert(ctrace_trace_event_json(".") == -EISDIR);
                assert(errno == EDOM);
                assert(ctrace_json(fopen("/dev/full", "w")) == -ENOSPC);
                assert(ctrace_print(fopen("/dev/full", "w")) == -ENOSPC);
                assert(ctrace_json(fopen("old.json", "r")) == -EBADF);
                assert(ctrace_json(fopencookie(&inner, "w", (cookie_io_functions_t){
                    .write = call_again })) == 0 && inner == -EDEADLK);
                signal(SIGXFSZ, SIG_IGN);
                setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 10, 10 });
                assert(ctrace_trace_event_json("old.json") == -EFBIG);
                ctrace_profile_free(NULL);
                setrlimit(RLIMIT_AS, &(struct rlimit){ 1 << 30, 1 << 30 });
                assert(ctrace_set_limit(2ul << 30) == 0 && ctrace_start(0) == -ENOMEM);
                return ctrace_json(stdout);
            }
        """)
        self.assertIn("no calls were seen", self.dump()["warnings"][0])
        self.assertEqual([path.read_text() for path in self.dir.glob("old.json*")], ["old"])

    def test_past_its_limit_the_profile_is_incomplete(self):
        self.build(r"""
            #include <sys/resource.h>
            CALLED void leaf(void) { __asm__(""); }
            CALLED void loop(int n) { while (n--) leaf(); CTRACE_INSPECT("n", n); }
            int main(void)
            {
                struct rusage before, after;
                ctrace_set_limit(64 << 10);
                ctrace_start(CTRACE_FLAG_ALL);
                getrusage(RUSAGE_SELF, &before);
                loop(200000);
                getrusage(RUSAGE_SELF, &after);
                assert(after.ru_maxrss - before.ru_maxrss < 2048);
                assert(!ctrace_dump()->complete && ctrace_dump()->warnings[0]);
                ctrace_print(stderr);
                ctrace_trace_event_json("t.json");
                ctrace_json(stdout);
                putchar('\f');
                ctrace_start(CTRACE_FLAG_ALL);
                loop(1);
                ctrace_json(stdout);
                putchar('\f');
            }
        """)
        result = self.execute("./prog")
        full, small = map(parse, result.stdout.split("\f")[:2])
        self.assertIs(full["complete"], False)
        self.assertIn("64.0 KiB", full["warnings"][0])
        self.assertTrue(full["stack"][1]["unfinished"])
        self.assertIn(len(full["stack"]), range(750, 820))
        self.assertIn("incomplete", result.stderr)
        self.assertIs(json.loads((self.dir / "t.json").read_text())["otherData"]["complete"], False)
        self.assertEqual((tree(small), "complete" in small), (["loop", " leaf"], False))

    def test_a_full_profile_ends_for_all_threads_at_once(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            CALLED void leaf(void) { __asm__(""); }
            CALLED void loop(int n) { while (n--) leaf(); __asm__(""); }
            static void *quiet(void *unused)
            {
                loop(3);
                pthread_barrier_wait(&barrier);
                pthread_barrier_wait(&barrier);
                loop(5);
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                pthread_barrier_init(&barrier, NULL, 2);
                ctrace_set_limit(64 << 10);
                ctrace_start(CTRACE_FLAG_TIME);
                pthread_create(&thread, NULL, quiet, NULL);
                pthread_barrier_wait(&barrier);
                loop(100000);
                pthread_barrier_wait(&barrier);
                pthread_join(thread, NULL);
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        tid, = [entry["tid"] for entry in dump["stack"] if entry["function"] == "quiet"]
        self.assertEqual([(entry["function"], "unfinished" in entry)
                          for entry in dump["stack"] if entry.get("tid") == tid],
                         [("quiet", True), ("loop", False), *[("leaf", False)] * 3])
        self.assertIs(dump["complete"], False)

    def test_threads_come_in_the_order_of_their_first_calls(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            static void meet(void) { pthread_barrier_wait(&barrier); }
            static void *a(void *unused) { meet(); meet(); return unused; }
            static void *b(void *unused) { meet(); pause(); return unused; }
            static void *c(void *unused) { return unused; }
            int main(void)
            {
                pthread_t first, other;
                pthread_barrier_init(&barrier, NULL, 2);
                ctrace_start(CTRACE_FLAG_TIME);
                pthread_create(&first, NULL, a, NULL);
                meet();
                pthread_create(&other, NULL, b, NULL);
                pthread_join(first, NULL);
                usleep(10000);
                pthread_create(&other, NULL, c, NULL);
                pthread_join(other, NULL);
                return ctrace_json(stdout);
            }
        """)
        self.assertEqual(tree(self.dump()), ["a", "b", "c"])

    def test_the_limit_counts_resumed_calls_but_no_unwanted_caption(self):
        self.build(r"""
            #include <ucontext.h>
            static ucontext_t home, away;
            static char stack[1 << 16], text[200];
            CTRACE_CAPTION("#words") void say(const char *words) { __asm__("" ::"r"(words)); }
            CALLED void deep(int n) { if (n) deep(n - 1); else while (!swapcontext(&away, &home)); }
            CALLED void fiber(void) { deep(20); }
            int main(void)
            {
                memset(text, 'x', sizeof text - 1);
                ctrace_set_limit(1 << 20);
                ctrace_start(CTRACE_FLAG_TIME);
                for (int i = 0; i < 10000; i++)
                    say(text);
                assert(ctrace_dump()->complete && ctrace_dump()->count == 10001);

                getcontext(&away);
                away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                makecontext(&away, fiber, 0);
                ctrace_start(CTRACE_FLAG_TIME);
                for (int i = 0; i < 5000; i++)
                    swapcontext(&home, &away);
                assert(!ctrace_dump()->complete && ctrace_dump()->count < (1 << 20) / 80 + 100);
            }
        """, "-O0")
        self.execute("./prog")

    def test_a_busy_thread_is_whole_wherever_the_collection_ends(self):
        self.build(r"""
            CALLED void leaf(void) { __asm__(""); }
            static void *spin(void *unused) { for (;;) leaf(); return unused; }
            int main(void)
            {
                pthread_t thread;
                pthread_create(&thread, NULL, spin, NULL);
                for (int i = 0; i < 300; i++) {
                    ctrace_start(CTRACE_FLAG_TIME);
                    usleep(1000 + i * 5);
                    struct ctrace_profile *p = ctrace_dump();
                    assert(p && p->stack[0].usec < 60e6);
                    assert(p->complete || strstr(p->warnings[0], "filled"));
                    ctrace_profile_free(p);
                }
            }
        """)
        self.execute("./prog")

    def test_all_threads_old_and_new(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            CALLED void leaf(void) { __asm__(""); }
            CALLED void work(void) { for (int i = 0; i < 500; i++) leaf(); }
            static void *old(void *name)
            {
                pthread_setname_np(pthread_self(), name);
                pthread_barrier_wait(&barrier);
                pthread_barrier_wait(&barrier);
                work();
                return NULL;
            }
            static void *young(void *name)
            {
                pthread_setname_np(pthread_self(), name);
                work();
                return NULL;
            }
            int main(void)
            {
                pthread_t threads[4];
                pthread_barrier_init(&barrier, NULL, 2);
                pthread_create(&threads[0], NULL, old, "old");
                pthread_barrier_wait(&barrier);
                ctrace_start(CTRACE_FLAG_ALL);
                pthread_barrier_wait(&barrier);
                for (int i = 1; i < 4; i++)
                    pthread_create(&threads[i], NULL, young, "young");
                for (int i = 0; i < 4; i++)
                    pthread_join(threads[i], NULL);
                return ctrace_json(stdout) || ctrace_trace_event_json("t.json");
            }
        """)
        stack = self.dump()["stack"]
        threads = {}
        for entry in stack[1:]:
            threads.setdefault(entry["tid"], []).append(
                f"{stack[entry['parent']]['function']}>{entry['function']}")
        leaves = ["work>leaf"] * 500
        self.assertEqual(sorted(threads.values()),
                         [["{main}>work", *leaves]] + [["{main}>young", "young>work", *leaves]] * 3)
        names = [event["args"]["name"]
                 for event in json.loads((self.dir / "t.json").read_text())["traceEvents"]
                 if event["name"] == "thread_name" and event["tid"] in threads]
        self.assertEqual(sorted(names), ["old", "young", "young", "young"])

    def test_a_library_that_is_loaded_late_collects_the_program_s_calls(self):
        self.build("""
            void collect(void (*work)(void))
            {
                ctrace_start(CTRACE_FLAG_TIME);
                work();
                ctrace_json(stdout);
            }
        """, "-shared", "-fPIC", output="collector.so")
        self.compile("""
            #include <dlfcn.h>
            static void early(void) {}
            int main(void)
            {
                void *library = dlopen("./collector.so", RTLD_NOW);
                ((void (*)(void (*)(void)))dlsym(library, "collect"))(early);
                return 0;
            }
        """)
        self.assertEqual([entry["function"] for entry in self.dump()["stack"]], ["{main}", "early"])

    def test_ends_and_forks_while_threads_and_signals_run(self):
        self.build(r"""
            #include <signal.h>
            #include <sys/time.h>
            CTRACE_CAPTION("#n") CALLED void leaf(int n) { CTRACE_INSPECT("n", n); }
            CALLED void branch(void) { void *volatile p = malloc(8); leaf(7); free(p); }
            static void handler(int signal) { leaf(7 + !signal); }
            static void *spin(void *unused) { for (;;) branch(); return unused; }
            static size_t check(void)
            {
                struct ctrace_profile *p = ctrace_dump();
                size_t count = p ? p->count : 0;
                for (size_t i = 1; i < count; i++) {
                    struct ctrace_entry *e = &p->stack[i], *parent = &p->stack[e->parent];
                    assert(e->level == parent->level + 1 && e->usec <= parent->usec);
                    assert(strcmp(e->function, "leaf") || !strcmp(e->caption, "7"));
                }
                ctrace_profile_free(p);
                return count;
            }
            static void *forker(void *unused)
            {
                for (int i = 0, status; i < 30; i++) {
                    if (!fork()) {
                        check();
                        assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                        branch();
                        _exit(ctrace_end() || check() != 3);
                    }
                    assert(wait(&status) > 0 && status == 0);
                }
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                size_t calls = 0;
                signal(SIGPROF, handler);
                setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
                ctrace_set_limit(256 << 10);
                for (int i = 0; i < 2; i++)
                    pthread_create(&thread, NULL, spin, NULL);
                pthread_create(&thread, NULL, forker, NULL);
                while (calls < 20000 || pthread_tryjoin_np(thread, NULL)) {
                    assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                    usleep(100);
                    calls += check() - 1;
                }
            }
        """)
        self.execute("./prog", timeout=120)

    def test_a_child_collects_its_own_calls(self):
        self.build(r"""
            #include <sys/syscall.h>
            CALLED void before(void) { __asm__(""); }
            CALLED void in_child(void) { __asm__(""); }
            CALLED void split(bool raw)
            {
                if (raw ? syscall(SYS_fork) : fork()) {
                    wait(NULL);
                    return;
                }
                in_child();
                assert(ctrace_end() == 0);
                ctrace_json(stdout);
                putchar('\f');
                exit(0);
            }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                before();
                split(false);
                split(true);
                ctrace_json(stdout);
                putchar('\f');
            }
        """)
        child, raw_child, parent = self.dumps("./prog")
        self.assertEqual((tree(child), "complete" in child), (["in_child"], False))
        self.assertEqual((tree(raw_child), raw_child["complete"]), ([], False))
        self.assertEqual(tree(parent), ["before", "split", "split"])

    def test_libraries_come_and_go(self):
        for name in ("one", "two"):
            self.build(f"""
                CTRACE_CAPTION("{name} #n") CTRACE_ALIAS("{name}") void run(int n)
                {{ struct {{ int {name}; }} s = {{ n }}; CTRACE_INSPECT("{name}", s); }}
            """, "-shared", "-fPIC", output=f"{name}.so", libraries=())
        self.build(r"""
            #include <dlfcn.h>
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                for (int i = 0; i < 3; i++) {
                    void *library = dlopen(i % 2 ? "./two.so" : "./one.so", RTLD_NOW);
                    ((void (*)(int))dlsym(library, "run"))(i);
                    dlclose(library);
                }
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        self.assertEqual([(entry["function"], entry["caption"]) for entry in dump["stack"][1:]],
                         [("one", "one 0"), ("two", "two 1"), ("one", "one 2")])
        self.assertEqual(dump["inspect"]["two"]["members"], {"two": dict(type="int", value="1")})

    def test_jumps_tail_loops_and_fibers(self):
        self.build(r"""
            #include <setjmp.h>
            #include <ucontext.h>
            static jmp_buf back;
            static ucontext_t home, away;
            static char stack[1 << 16];
            CALLED void leaf(void) { __asm__(""); }
            CALLED void jump(void) { longjmp(back, 1); }
            CALLED void pong(int n);
            CALLED void ping(int n) { if (n) pong(n - 1); }
            CALLED void pong(int n) { ping(n); }
            CALLED void step(void) { swapcontext(&away, &home); leaf(); __asm__(""); }
            CALLED void fiber(void) { for (;;) step(); }
            int main(void)
            {
                getcontext(&away);
                away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                makecontext(&away, fiber, 0);
                swapcontext(&home, &away);
                ctrace_start(CTRACE_FLAG_ALL);
                if (!setjmp(back))
                    jump();
                ping(1);
                swapcontext(&home, &away);
                swapcontext(&home, &away);
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        self.assertEqual(tree(dump), ["jump", "ping", " pong", "  ping", "leaf", "step",
                                      "step", " leaf", "step"])
        self.assertTrue(dump["stack"][1]["inferred_end"])
        self.assertEqual([at for at, entry in enumerate(dump["stack"]) if "resumed" in entry], [7])


class Beside(ApiCase, LttngCase):
    def setUp(self):
        super().setUp()
        self.build(r"""
            void *kept;
            CALLED void leaf(void) { kept = malloc(5); }
            CALLED void branch(void) { leaf(); __asm__(""); }
            int main(void)
            {
                for (int i = 0; i < 2; i++) {
                    branch();
                    ctrace_start(CTRACE_FLAG_ALL);
                    branch();
                    ctrace_json(stdout);
                    putchar('\f');
                }
                branch();
            }
        """)

    def test_a_recording_and_the_profile_both_get_every_call(self):
        for options in ([], ["--memory"], ["--summary"], ["--lttng=events"]):
            dumps = self.dumps(CTRACE, "record", *options, "./prog")
            self.assertEqual([(tree(dump), [entry["bytes"] for entry in dump["stack"]])
                              for dump in dumps], [(["branch", " leaf"], [5, 5, 5])] * 2, options)
            self.assertEqual(calls_of(self.report()), dict(main=1, branch=5, leaf=5), options)

    def test_a_recordings_filter_makes_the_profile_incomplete(self):
        dump = self.dumps(CTRACE, "record", "--depth=2", "./prog")[0]
        self.assertEqual((tree(dump), dump["complete"]), (["branch"], False))

    def test_inspected_values_stay_out_of_a_recording(self):
        self.build(r"""
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                CTRACE_INSPECT("word", getenv("WORD"));
                return ctrace_json(stdout);
            }
        """)
        for options in ([], ["--summary"]):
            dump = parse(self.record(*options, "./prog", env={"WORD": "swordfish"}).stdout)
            self.assertEqual(dump["inspect"]["word"]["value"], "swordfish")
            streams = list(self.dir.glob("ctrace.data/*/stream-*"))
            self.assertEqual({b"swordfish" in path.read_bytes() for path in streams}, {False})
