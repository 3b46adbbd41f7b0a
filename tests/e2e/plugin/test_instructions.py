"""-fplugin-arg-ctrace-instructions: what is counted, and for which call. Callgrind is the judge."""
from callgrind import callgrind, instructions_of
from harness import GCC_MAJOR, WORKLOADS, Case, calls_of, plugin_args
from lttng_harness import side_by_side as load_tests  # noqa: F401

COUNTING = plugin_args("instructions")
# From 16 on, GCC would add to a volatile variable in one instruction, not three.
UNFUSED = ["-fno-fuse-ops-with-volatile-access"] * (GCC_MAJOR >= 16)

# Callgrind also counts padding and the linker's stubs. Without them it must agree exactly.
BARE = ["-fno-align-loops", "-fno-align-jumps", "-fno-align-labels", "-fno-plt"]

SHAPES = r"""
    #include <setjmp.h>
    #include <stdarg.h>
    #include <stdio.h>
    #include <stdlib.h>
    #define OWN __attribute__((noipa))
    static jmp_buf back;
    static volatile long sum;

    OWN static long loop(int n) { long s = 0; while (n--) s += s % 7 ? n : sum; return s; }
    OWN static long recurse(int n) { return n < 2 ? n : recurse(n - 1) + recurse(n - 2); }
    OWN static long tail(int n) { return n & 1 ? loop(n) : recurse(n); }
    OWN static long library_tail(const char *text) { return strtol(text, NULL, 10); }
    OWN static int ordered(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    OWN static void jump(int n) { if (n % 3 == 0) longjmp(back, 1); sum++; }
    OWN static void jump_over(int n) { jump(n); sum += n * sum % 5; }
    OWN static void land(int n) { if (setjmp(back)) sum--; else jump_over(n); }
    OWN static int unordered(double a, double b) { return a == b ? sum++ : a < b ? 2 : sum--; }

    OWN static long table(int n)
    {
        switch (n % 7) {
        case 0: return sum * 3;
        case 1: return loop(3) + 1;
        case 2: sum++; /* fall through */
        case 3: return sum / 5;
        case 4: return sum ^ n;
        case 5: return -sum;
        }
        return 0;
    }

    OWN static long threaded(int n)
    {
        static void *const steps[] = { &&even, &&odd };
    even: if (n-- <= 0) return sum; goto *steps[n & 1];
    odd: sum += n--; goto *steps[n & 1];
    }

    OWN static double variadic(int n, ...)
    {
        va_list list;
        double total = 0;
        va_start(list, n);
        while (n--) total += va_arg(list, double);
        va_end(list);
        return total;
    }

    OWN static void assembly(void)
    {
        __asm__ volatile("nop; nop # one; comment\n\t.balign 1\n1: nop\n2:\n" ::: "memory");
        __asm__("nop");
        __asm__ volatile("" ::: "memory");
    }

    int main(void)
    {
        int numbers[20];
        for (int i = 0; i < 20; i++) {
            numbers[i] = i * 7 % 20;
            sum += tail(i % 9) + table(i) + threaded(i) + library_tail("12");
            sum += variadic(2, 1.5, 2.5) + unordered(i, 3);
            land(i);
            assembly();
        }
        qsort(numbers, 20, sizeof *numbers, ordered);
        printf("%ld\n", sum);
    }
"""

EXCEPTIONS = r"""
    #define OWN __attribute__((noipa))
    static volatile int sum;
    struct Guard { OWN ~Guard() { sum += sum % 3; } };

    OWN void thrower(int n) { if (n % 2) throw n; sum++; }
    OWN void cleaner(int n) { Guard guard; thrower(n); sum *= 3; }
    OWN void passer(int n) { cleaner(n); sum ^= n; }
    OWN void again(int n) { try { passer(n); } catch (int) { sum--; throw; } }
    OWN void catcher(int n) { try { again(n); sum++; } catch (int thrown) { sum += thrown; } }

    int main() { for (int i = 0; i < 10; i++) catcher(i); }
"""

WORK = r"""
    #define OWN __attribute__((noipa))
    OWN unsigned work(unsigned steps)
    {
        unsigned hash = 1;
        while (steps--)
            hash = hash & 4 ? hash * 31 + 1 : hash / 3 + steps;
        return hash;
    }
"""
WORK_MAIN = "unsigned work(unsigned); int main(void) { work(1000); }"


class Counted(Case):
    def counts(self, *command):
        self.record(*command)
        return instructions_of(self.report())

    def assert_exact(self, source, *flags, name="main.c", record=()):
        self.compile(source, *BARE, *flags, name=name, output="plain", probes=False)
        self.compile(source, *BARE, *flags, *COUNTING, name=name)
        self.assertEqual(self.execute("./prog").stdout, self.execute("./plain").stdout)
        ours = self.counts(*record, "./prog")
        theirs = callgrind(["./plain"], self.dir, ["plain"])
        functions = {"main", *calls_of(self.report())}
        self.assertEqual(dict(ours), {function: theirs[function] for function in functions})

    def work_alone(self, steps, *flags):
        """What one call of WORK executes, by Callgrind."""
        self.compile(WORK + WORK_MAIN.replace("1000", str(steps)), "-O2", *BARE, *flags,
                     name="alone.c", output="alone", probes=False)
        return callgrind(["./alone"], self.dir, ["alone"])["work"]


class Exact(Counted):
    def test_unoptimised(self):
        self.assert_exact(SHAPES, "-O0")

    def test_optimised(self):
        self.assert_exact(SHAPES, "-O2", "-g")

    def test_vectorised_with_intel_syntax(self):
        self.assert_exact(SHAPES, "-O3", "-masm=intel", "-fno-pie", "-no-pie")

    def test_library_code(self):
        self.assert_exact(SHAPES, "-O1", "-fPIC")

    def test_hardened(self):
        self.assert_exact(SHAPES, "-O2", "-fcf-protection", "-fstack-protector-all")

    def test_exceptions(self):
        for flags in ["-O0"], ["-O2", "-fcf-protection"], ["-Os", "-fnon-call-exceptions"]:
            self.assert_exact(EXCEPTIONS, *flags, name="main.cc")


class Modes(Counted):
    def test_summary(self):
        self.assert_exact(SHAPES, "-O2", record=["--summary"])

    def test_last(self):
        self.assert_exact(SHAPES, "-O2", record=["--last=4M"])

    def test_memory(self):
        self.assert_exact(SHAPES, "-O2", record=["--memory"])

    def test_packed_lttng(self):
        self.assert_exact(SHAPES, "-O2", record=["--lttng"])

    def test_lttng_events(self):
        self.assert_exact(SHAPES, "-O2", record=["--lttng=events"])

    def test_cpu(self):
        self.assert_exact(SHAPES, "-O2", record=["--cpu"])

    def test_hidden_calls_count_towards_their_caller(self):
        self.compile(WORK + WORK_MAIN, "-O2", *COUNTING)
        apart = self.counts()
        self.assertEqual(self.counts("--depth=1", "./prog"), {"main": apart.total()})
        self.assertEqual(self.counts("--inside=work", "./prog"), {"work": apart["work"]})


class Charging(Counted):
    def test_unprobed_code_counts_towards_its_caller(self):
        source = WORK + WORK_MAIN
        self.compile(source, "-O2", *COUNTING)
        apart = self.counts()
        self.compile(source, "-O2", *COUNTING, *plugin_args("exclude=work"))
        self.assertEqual(self.counts(), {"main": apart["main"] + apart["work"]})

    def test_inlined_and_captioned_calls_get_their_own(self):
        self.compile(r"""
            static volatile int sum;
            #define SPIN(n) for (int i = 0; i < n; i++) sum++
            /** @ProfileGroup("inner") */
            static inline __attribute__((always_inline)) void inlined(int n) { SPIN(n); }
            /** @ProfileCaption("#n") */
            __attribute__((noipa)) static void captioned(int n) { SPIN(n); inlined(2 * n); }
            int main(int argc, char **argv) { captioned(argc * 1000); }
        """, "-O2", *COUNTING, *UNFUSED)
        once, twice = self.counts(), self.counts("./prog", "more")
        self.assertEqual(once["main"], twice["main"])
        # A step is a load, an addition and a store, then the loop's addition, test and jump.
        self.assertEqual(twice["captioned"] - once["captioned"], 6 * 1000)
        self.assertEqual(twice["inlined"] - once["inlined"], 6 * 2000)

    def test_threads_and_children(self):
        self.compile(WORK + r"""
            #include <pthread.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static void *run(void *unused) { work(100000); return unused; }
            int main(void)
            {
                pthread_t threads[4];
                for (int round = 0; round < 2; round++) {
                    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, run, NULL);
                    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
                }
                work(100000);
                if (fork()) wait(NULL); else work(100000);
            }
        """, "-O2", *COUNTING)
        counts = self.counts()
        self.assertEqual(counts["work"], 10 * self.work_alone(100000))
        self.assertLess(counts["main"], 500)
        self.assertEqual([self.counts() for _ in range(9)], [counts] * 9)

    def test_the_last_stretch_before_an_end(self):
        self.compile(r"""
            #include <pthread.h>
            #include <stdlib.h>
            #include <unistd.h>
            #define ENDS_BY(name, end) static void *name(void *unused) \
                { for (volatile int i = 0; i < 1000; i++) {} end; return unused; }
            ENDS_BY(by_exit, exit(0))
            ENDS_BY(by_raw_exit, _exit(0))
            ENDS_BY(by_exec, execl("/bin/true", "true", NULL))
            ENDS_BY(by_thread_exit, pthread_exit(NULL))
            ENDS_BY(by_cancel, pthread_cancel(pthread_self()); pthread_testcancel())
            int main(int argc, char **argv)
            {
                void *(*ends[])(void *) = { by_exit, by_raw_exit, by_exec, by_thread_exit,
                                            by_cancel };
                pthread_t thread;
                pthread_create(&thread, NULL, ends[atoi(argv[1])], NULL);
                pthread_join(thread, NULL);
            }
        """, "-O2", *COUNTING, *UNFUSED)
        for index, end in enumerate(["exit", "raw_exit", "exec", "thread_exit", "cancel"]):
            for mode in [], ["--summary"]:
                self.assertAlmostEqual(self.counts(*mode, "./prog", index)[f"by_{end}"], 6000,
                                       delta=20, msg=f"{end} {mode}")

    def test_signals_take_nothing_and_add_nothing(self):
        self.compile(WORK + r"""
            #include <signal.h>
            #include <stddef.h>
            #include <sys/time.h>
            static volatile int ticks;
            OWN static void tick(int number) { ticks++; }
            int main(int argc, char **argv)
            {
                signal(SIGALRM, tick);
                raise(SIGALRM);
                if (argc == 1) return work(50), 0;
                setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
                while (ticks < 1000) work(50);
                signal(SIGALRM, SIG_IGN);
            }
        """, "-O2", *COUNTING)
        each = self.counts()
        for mode in [], ["--summary"]:
            counts = self.counts(*mode, "./prog", "interrupted")
            calls = calls_of(self.report())
            for function in "work", "tick":
                self.assertEqual(counts[function], calls[function] * each[function], function)

    def test_libraries_that_come_and_go(self):
        self.write("hide.map", "{ global: work; local: *; };")
        for library in "linked", "first", "second":
            self.compile(WORK, "-O2", "-shared", "-fPIC", "-Wl,--version-script=hide.map",
                         *COUNTING, name="work.c", output=f"{library}.so")
        self.compile(r"""
            #include <dlfcn.h>
            unsigned work(unsigned);
            int main(void)
            {
                for (int i = 0; i < 6; i++) {
                    void *library = dlopen(i & 1 ? "./first.so" : "./second.so", RTLD_NOW);
                    ((unsigned (*)(unsigned))dlsym(library, "work"))(1000);
                    dlclose(library);
                    work(1000);
                }
            }
        """, "-O2", "./linked.so", *COUNTING)
        counts = self.counts()
        self.assertEqual(counts["work"], 12 * self.work_alone(1000, "-fPIC"))
        self.assertLess(counts["main"], 300)

    def test_a_library_without_probes_counts_towards_its_caller(self):
        self.compile(WORK, "-O2", "-shared", "-fPIC", *COUNTING, *plugin_args("exclude=*"),
                     name="work.c", output="work.so")
        self.compile(WORK_MAIN, "-O2", "./work.so")
        self.assertEqual(self.counts(), {"main": self.work_alone(1000, "-fPIC")})


class Gate(Counted):
    def test_diff_finds_the_doubled_work(self):
        for trace, flags in ("fast", ["-DFAST"]), ("slow", []), ("same", []):
            self.compile(WORKLOADS / "server.c", "-O2", *flags, *COUNTING)
            self.record("-o", trace, "./prog", "300")
        gate = ["diff", "--fail-above=instructions:5%"]
        self.ctrace(*gate, "slow", "fast")
        self.ctrace(*gate, "slow", "same")
        self.assertRegex(self.ctrace(*gate, "fast", "slow", status=1).stdout,
                         r"\+54,000,000 .* mix +most under render")
