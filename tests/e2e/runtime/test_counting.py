"""Which calls a default recording times and which it counts, and that the counts stay exact."""
import platform

from api_harness import LIBRARY
from calls_seen import marks_of
from harness import BUILD, ROOT, Case, arcs_of, calls_of

MANY = 3_000_000
PRELUDE = f"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <sys/time.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    #define NO_TAIL_CALL __asm__ volatile("")
    #define MANY {MANY}
    OPAQUE void tiny(void) {{}}
    OPAQUE void warm_up(void) {{ for (int i = 0; i < MANY; i++) tiny(); NO_TAIL_CALL; }}
"""


class Counting(Case):
    def run_program(self, source, *options, flags=(), status=0, env=None):
        self.compile(PRELUDE + source, "-O2", *flags)
        self.printed = self.record(*options, "./prog", status=status, env=env).stdout
        report = self.report()
        self.timed = {function["name"]: function["timed_calls"] for function in report["functions"]}
        return report


class WhatIsTimed(Counting):
    def test_the_first_million_calls(self):
        report = self.run_program("int main(void) { for (int i = 1; i < 1000000; i++) tiny(); }")
        self.assertEqual((report["times"], self.timed["tiny"]), ("measured", 999999))

    def test_then_only_what_is_rare_long_annotated_or_named(self):
        report = self.run_program("""
            OPAQUE void rare(void) {}
            OPAQUE void named(void) {}
            /** @ProfileGroup("mine") */
            OPAQUE void annotated(void) {}
            OPAQUE void lengthy(void) { for (volatile int i = 0; i < 40000; i++); }
            int main(void)
            {
                warm_up();
                for (int i = 0; i < 500; i++) rare();
                for (int i = 0; i < 5000; i++) lengthy();
                for (int i = 0; i < 100000; i++) named(), annotated();
            }
        """, "--time=na*")
        self.assertEqual((report["times"], calls_of(report)["tiny"]), ("mixed", MANY))
        self.assertTrue(1_000_000 <= self.timed.pop("tiny") + 2 < 1_200_000)
        self.assertEqual(self.timed, {"main": 1, "warm_up": 1, "rare": 500, "lengthy": 5000,
                                      "named": 100000, "annotated": 100000})

    def test_options_that_need_every_call(self):
        for option in "--every-call", "--memory", "--depth=9", "--inside=main", "--not-inside=no":
            with self.subTest(option):
                self.run_program("int main(void) { warm_up(); }", option)
                self.assertEqual(self.timed["tiny"], MANY)

    def test_a_function_that_turns_slow_is_timed_again(self):
        self.run_program("""
            OPAQUE void step(int us) { if (us) usleep(us); NO_TAIL_CALL; }
            OPAQUE void later(void) { for (int i = 0; i < 300; i++) step(1000); NO_TAIL_CALL; }
            int main(void) { for (int i = 0; i < MANY; i++) step(0); later(); }
        """)
        self.assertLess(self.timed["step"], MANY / 2)
        slow_calls = [line for line in self.replay("--inside=later").splitlines()
                      if " step " in line and "[counted]" not in line]
        self.assertGreater(len(slow_calls), 150)

    def test_the_c_api_times_every_call(self):
        report = self.run_program("""
            #include <ctrace.h>
            OPAQUE void collect(int now)
            {
                if (!now)
                    return;
                ctrace_start(CTRACE_FLAG_TIME);
                for (int i = 0; i < 5000; i++) tiny();
                ctrace_end();
            }
            int main(void)
            {
                warm_up();
                for (int i = 0; i <= 10000; i++) collect(i == 10000);
                warm_up();
                printf("%zu", (size_t)ctrace_dump()->count);
            }
        """, flags=LIBRARY)
        self.assertEqual(self.printed, "5001")
        self.assertEqual(arcs_of(report), {"main>warm_up": 2, "main>collect": 10001,
                                           "collect>tiny": 5000, "warm_up>tiny": 2 * MANY})
        self.assertLess(self.timed["tiny"], MANY / 2)


class Exactness(Counting):
    def test_however_the_process_ends(self):
        for end, status in (("raise(SIGKILL)", 137), ("_exit(3)", 3),
                            ('execlp("true", "true", NULL)', 0)):
            for options in [], ["--summary"]:
                with self.subTest(end=end, options=options):
                    report = self.run_program(f"int main(void) {{ warm_up(); {end}; }}", *options,
                                              status=status)
                    self.assertTrue(report["complete"])
                    self.assertEqual(arcs_of(report), {"main>warm_up": 1, "warm_up>tiny": MANY})

    def test_a_caller_keeps_values_in_registers_that_its_callee_leaves_alone(self):
        values = [f"v{i}" for i in range(13)]
        source = f"""
            static __attribute__((noinline)) void leaf(void) {{ __asm__ volatile(""); }}
            int main(int count, char **words)
            {{
                unsigned long {", ".join(f"{value} = count++" for value in values)};

                for (int i = 0; i < MANY; i++) {{
                    leaf();
                    __asm__("" : {", ".join(f'"+r"({value})' for value in values)});
                }}
                printf("%lu", {" + ".join(values)});
            }}
        """
        self.run_program(source)
        self.assertEqual(self.printed, str(sum(range(1, 14))))
        self.assertLess(self.timed["leaf"], MANY)

    def test_the_first_process_of_a_container(self):
        first = ["unshare", "--map-root-user", "--pid", "--fork"]
        if self.execute(*first, "true", status=None).returncode:
            self.skipTest("needs a PID namespace")
        self.compile(PRELUDE + "int main(void) { warm_up(); }", "-O2")
        self.execute(*first, "./prog", env={"CTRACE_OUTPUT": "ctrace.data"})
        report = self.report()
        self.assertEqual((report["times"], report.get("warnings", []), calls_of(report)["tiny"]),
                         ("mixed", [], MANY))

    def test_children_of_any_fork_and_threads_that_follow_each_other(self):
        report = self.run_program("""
            OPAQUE void *work(void *unused) { warm_up(); return NULL; }
            OPAQUE void last_words(void) {}
            OPAQUE int split(int how)
            {
                int pid = how == 1 ? fork() : how == 2 ? syscall(SYS_fork) : -1;
                if (!pid && how == 1) { warm_up(); _exit(0); }
                if (!pid) exit(0);
                return pid;
            }
            int main(void)
            {
                pthread_t thread;
                warm_up();
                atexit(last_words);
                for (int i = 0; i < 10000; i++) split(0);
                for (int i = 0; i < 3; i++) {
                    pthread_create(&thread, NULL, work, NULL);
                    split(i);
                    pthread_join(thread, NULL);
                }
                while (wait(NULL) > 0);
            }
        """)
        self.assertEqual(arcs_of(report), {
            "main>warm_up": 1, "work>warm_up": 3, "split>warm_up": 1, "warm_up>tiny": 5 * MANY,
            "main>split": 10003, "split>last_words": 1})

    def test_callbacks_and_tail_calls_in_a_storm_of_signals(self):
        source = """
            static volatile long ticks;
            static int key, keys[1];
            OPAQUE void noted(void) { ticks++; }
            OPAQUE void tick(int number) { noted(); NO_TAIL_CALL; }
            OPAQUE int compare(const void *a, const void *b) { return 0; }
            __typeof__(bsearch) *volatile search = bsearch;
            OPAQUE void one(void) { search(&key, keys, 1, 4, compare); NO_TAIL_CALL; }
            OPAQUE void other(void) { search(&key, keys, 1, 4, compare); }
            OPAQUE void relay(void) { tiny(); }
            OPAQUE void choose(void (*next)(void)) { next(); }
            int main(void)
            {
                signal(SIGALRM, tick);
                setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
                for (int i = 0; i < 1000000; i++)
                    one(), other(), choose(relay), choose(tiny);
                signal(SIGALRM, SIG_IGN);
                printf("%ld", ticks);
            }
        """
        report = self.run_program(source, flags=["-fplugin-arg-ctrace-exclude=bsearch"])
        arcs = {arc: calls for arc, calls in arcs_of(report).items() if not arc.endswith(">tick")}
        self.assertEqual(arcs, {
            "tick>noted": int(self.printed), "main>choose": 2000000,
            **dict.fromkeys(["main>one", "main>other", "one>compare", "other>compare",
                             "choose>relay", "relay>tiny", "choose>tiny"], 1000000)})
        self.assertLess(self.timed["compare"], 1000000)

    def test_a_signal_at_any_instruction_of_a_tail_call(self):
        if platform.machine() != "x86_64":
            self.skipTest("the program steps itself with the trap flag of x86-64")
        self.compile(ROOT / "tests/programs/interrupted_tail_call.c", "-O2")
        for counting in "all", "random":
            self.record("./prog", env={"CTRACE_COUNTING": counting})
            report = self.report()
            self.assertEqual(calls_of(report)["interruption"], 600)
            self.assertEqual({arc: calls for arc, calls in arcs_of(report).items()
                              if arc.endswith(">target")},
                             {"dispatch>target": 300, "timed>target": 300, "countable>target": 300})
            self.assertNotIn("countable [inferred end]", marks_of(self))

    def test_a_caller_of_setjmp(self):
        report = self.run_program("""
            #include <setjmp.h>
            static jmp_buf target;
            OPAQUE void found(void) {}
            OPAQUE void fails(int i) { if (i % 100 == 0) longjmp(target, 1); }
            OPAQUE void between(int i) { fails(i); NO_TAIL_CALL; }
            OPAQUE void guards(int i) { setjmp(target) ? found() : between(i); NO_TAIL_CALL; }
            int main(void) { warm_up(); for (int i = 0; i < 100000; i++) guards(i); }
        """, "--time=found")
        self.assertEqual(arcs_of(report), {
            "main>warm_up": 1, "warm_up>tiny": MANY, "main>guards": 100000, "guards>found": 1000,
            "guards>between": 100000, "between>fails": 100000})
        self.assertEqual([path for path in self.stacks() if path.endswith("found")],
                         ["main;guards;found"])
        self.assertLess(self.timed["guards"], 50000)

    def test_a_timed_tail_call_after_its_site_was_left_unwatched(self):
        self.compile("void outside(int now) { if (now) __asm__(\"\"); }", "-O2", "-c",
                     output="outside.o", probes=False)
        report = self.run_program("""
            void outside(int now);
            OPAQUE void leaves(int now) { for (volatile int i = 0; i < now; i++); outside(now); }
            OPAQUE void loop(int count, int now) { while (count--) leaves(now); NO_TAIL_CALL; }
            int main(void) { for (int i = 0; i < 3; i++) loop(MANY, 0), loop(600, 100000); }
        """, flags=["outside.o"])
        self.assertEqual(arcs_of(report), {"main>loop": 6, "loop>leaves": 3 * (MANY + 600)})
        self.assertNotIn("[inferred end]", self.replay("--min-duration=20us"))

    def test_a_library_that_is_loaded_again_at_the_same_address(self):
        for name in "first", "other":
            self.compile(f"void {name}(void (*f)(void)) {{ for (int i = 0; i < 9000; i++) f(); }}",
                         "-O1", "-shared", "-fPIC", output=f"{name}.so")
        report = self.run_program("""
            OPAQUE void visit(const char *path, const char *name)
            {
                void *library = dlopen(path, RTLD_NOW);
                ((void (*)(void (*)(void)))dlsym(library, name))(tiny);
                dlclose(library);
            }
            int main(void)
            {
                warm_up();
                for (int i = 0; i < 3; i++)
                    visit("./first.so", "first"), visit("./other.so", "other");
            }
        """)
        arcs = arcs_of(report)
        self.assertEqual((arcs["first>tiny"], arcs["other>tiny"]), (27000, 27000))

    def test_the_newest_calls_alone(self):
        report = self.run_program("""
            OPAQUE void filler(void) {}
            OPAQUE void at_last(void) { for (int i = 0; i < MANY; i++) tiny(); raise(SIGKILL); }
            int main(void)
            {
                warm_up();
                for (int i = 0; i < 500000; i++) filler(), tiny();
                at_last();
            }
        """, "--last=256K", "--time=filler", status=137)
        arcs = arcs_of(report)
        self.assertEqual(arcs["at_last>tiny"], MANY)
        self.assertNotIn("warm_up>tiny", arcs)
        self.assertAlmostEqual(arcs["main>tiny"], arcs["main>filler"], delta=1)

    def test_a_run_of_counted_calls_alone_replaces_the_earlier_trace(self):
        self.run_program("int main(void) {}")
        report = self.run_program("int main(void) { while (clock() < 9000) tiny(); }",
                                  flags=["-include", "time.h"], env={"CTRACE_COUNTING": "all"})
        self.assertEqual(self.timed, {"main": 0, "tiny": 0}, report)


class Callers(Counting):
    def test_a_timed_call_stands_under_its_counted_callers(self):
        self.run_program("""
            OPAQUE void found(void) { for (volatile int i = 0; i < 10000; i++); }
            OPAQUE void many_arguments(int a, int b, int c, int d, int e, int f, int g, int now)
            {
                if (now) found();
                NO_TAIL_CALL;
            }
            OPAQUE void pushes(int now) { many_arguments(1, 2, 3, 4, 5, 6, 7, now); NO_TAIL_CALL; }
            OPAQUE void jumps(int now) { pushes(now); }
            OPAQUE int compare(const void *now, const void *b) { jumps(now != NULL); return 0; }
            __typeof__(bsearch) *volatile search = bsearch;
            OPAQUE void outer(int now) { search(now ? "" : NULL, "", 1, 1, compare); NO_TAIL_CALL; }
            int main(void) { warm_up(); for (int i = 0; i <= 10000; i++) outer(i == 10000); }
        """)
        self.assertLess(max(self.timed[name] for name in ("outer", "compare", "jumps", "pushes")),
                        10000)
        self.assertEqual([path for path in self.stacks() if path.endswith("found")],
                         ["main;outer;compare;jumps;pushes;many_arguments;found"])

    def test_under_very_many_of_them(self):
        report = self.run_program("""
            OPAQUE void found(void) {}
            OPAQUE void down(int n, int now)
            {
                n ? down(n - 1, now) : now ? found() : tiny();
                NO_TAIL_CALL;
            }
            int main(void) { for (int i = 0; i <= 40; i++) down(49999, i == 40); }
        """)
        self.assertLess(self.timed["down"], 1500000)
        self.assertEqual(arcs_of(report), {"main>down": 41, "down>down": 41 * 49999,
                                           "down>tiny": 40, "down>found": 1})
        self.assertEqual(calls_of(self.report("--depth=50001")).get("found"), None)
        self.assertEqual(calls_of(self.report("--depth=50002")).get("found"), 1)


class OlderProbes(Case):
    def test_the_program_runs_and_record_says_to_rebuild_it(self):
        self.compile("""
            #include <stdio.h>
            void ctrace_module_attach(const unsigned *abi_version, int argc, char **argv);
            int main(int argc, char **argv)
            {
                ctrace_module_attach(&(unsigned){ 1 }, argc, argv);
                puts("ran");
            }
        """, f"-L{BUILD}", "-lctrace", f"-Wl,-rpath,{BUILD}", probes=False)
        run = self.record()
        self.assertEqual(run.stdout, "ran\n")
        self.assertRegex(run.stderr, "(?i)rebuild")
