"""Code that counts instructions behaves as it would without, wherever it runs."""
import re

from harness import ROOT, Case, plugin_args
from lttng_harness import side_by_side as load_tests  # noqa: F401

COUNTING = plugin_args("instructions")

# Comparing doubles takes two jumps on one set of flags; here every register is in use as well.
CROWDED = r"""
    #include <stdio.h>
    #define HOLD __asm__ volatile("" : "+a"(a), "+c"(c), "+d"(d), "+r"(r8), "+r"(r9), \
                                  "+r"(r10), "+r"(r11))
    #define CROWDED(name, words) \
        __attribute__((noipa)) static long name(double x, double y) \
        { \
            volatile long red_zone[words]; \
            long a = 1, c = 2, d = 3; \
            register long r8 __asm__("r8") = 4, r9 __asm__("r9") = 5; \
            register long r10 __asm__("r10") = 6, r11 __asm__("r11") = 7; \
            for (int i = 0; i < words; i++) red_zone[i] = i + 100; \
            HOLD; \
            if (x != y) { HOLD; a += 10; } \
            HOLD; \
            if (__builtin_expect(x == y + 1, 1)) { HOLD; c += 10; } \
            HOLD; \
            for (int i = 0; i < words; i++) { HOLD; a = a * 3 + red_zone[i]; } \
            HOLD; \
            return a + 3 * c + 5 * d + 7 * r8 + 11 * r9 + 13 * r10 + 17 * r11; \
        }
    CROWDED(roomy, 2)
    CROWDED(full, 15)

    int main(void)
    {
        double values[] = { 0, 1, __builtin_nan("") };
        for (int i = 0; i < 9; i++)
            printf("%ld %ld\n", roomy(values[i / 3], values[i % 3]),
                   full(values[i / 3], values[i % 3]));
    }
"""

CHOOSER = "int choose(int n) { int s = 0; for (volatile int i = 0; i < n; i++) s += i; return s; }"
IFUNC = r"""
    __attribute__((visibility("hidden"))) int choose(int);
    static int wrong(void) { return 1; }
    static int right(void) { return 42; }
    static int (*resolve(void))(void) { return choose(4) == 6 ? right : wrong; }
    int answer(void) __attribute__((ifunc("resolve")));
    __attribute__((target_clones("default", "avx2"))) int cloned(void) { return answer(); }
"""
ASK = "int answer(void), cloned(void); int main(void) { return answer() + cloned(); }"

# What one more turn of the chooser's loop adds to the module's counters.
STEP = r"""
    #include "common/abi/instructions_abi.h"
    #define SUM ctrace_counters_sum((long)__builtin_thread_pointer(), __ctrace_counter_offset_2())
    long __ctrace_counter_offset_2(void);
    int choose(int);
    static long cost(int turns) { long before = SUM; choose(turns); return SUM - before; }
    long step(void) { return cost(2) - cost(1); }
"""


class Harmless(Case):
    def test_flags_registers_and_red_zone_are_kept(self):
        self.compile(CROWDED, "-O2", probes=False)
        expected = self.execute("./prog").stdout
        for flags, rare_forms in (([], ["lahf"]),
                                  (["-fPIC"], ["lahf", "%r11, -128(%rsp)", "%r11, -120(%rsp)",
                                               "leaq -8(%rsp), %rsp"])):
            self.compile(CROWDED, "-O2", "-S", *flags, *COUNTING, output="prog.s")
            for form in rare_forms:
                self.assertTrue(form in (self.dir / "prog.s").read_text(), form)
            self.execute("gcc", "prog.s", "-o", "prog")
            self.assertEqual(self.execute("./prog").stdout, expected)

    def test_resolvers_run_before_a_static_program_has_a_thread_pointer(self):
        sources = [self.write("choose.c", CHOOSER), self.write("ifunc.c", IFUNC)]
        for flags in ["-static"], ["-static-pie", "-fPIC", "-O2"], ["-Wl,-z,now", "-O2"]:
            self.compile(ASK, *sources, *flags, *COUNTING)
            self.execute("./prog", status=84)

    def test_a_resolver_runs_before_its_library_is_relocated(self):
        self.compile(IFUNC.replace('target_clones("default", "avx2")', ""),
                     self.write("choose.c", CHOOSER), "-O2", "-shared", "-fPIC", *COUNTING,
                     output="late.so")
        self.compile("int answer(void); int ask(void) { return answer(); }", "-shared", "-fPIC",
                     "-Wl,-z,now", output="early.so", probes=False)
        self.compile("#include <stdio.h>\nint ask(void); __thread int own = 7;"
                     'int main(void) { int *volatile at = &own; printf("%d %d", ask(), *at); }',
                     "-Wl,--no-as-needed", "./late.so", "./early.so", probes=False)
        self.assertEqual(self.execute("./prog").stdout, "42 7")

    def test_each_linker_keeps_one_hidden_set_of_counters(self):
        self.compile(CHOOSER, "-c", "-fPIC", *COUNTING, output="choose.o")
        self.compile(IFUNC, "-c", "-fPIC", *COUNTING, output="ifunc.o")
        self.compile(STEP, "-c", "-fPIC", f"-I{ROOT}", output="step.o", probes=False)
        self.compile("long step(void); int main(void) { return step(); }", "-c", *COUNTING,
                     output="main.o")
        objects = ["choose.o", "ifunc.o", "step.o"]
        steps = set()
        for linker in "bfd", "gold":
            link = ["gcc", f"-fuse-ld={linker}", "-Wl,--gc-sections"]
            self.execute(*link, "-shared", "-Wl,-z,defs", *objects, "-o", "lib.so")
            self.assertNotIn("counter", self.execute("nm", "-Dg", "lib.so").stdout)
            for parts in objects, ["./lib.so"]:
                self.execute(*link, "main.o", *parts, "-o", "prog")
                steps.add(self.execute("./prog", status=None).returncode)
        # At -O0 a step loads and adds to the sum, then loads, adds, stores, loads, tests and jumps.
        self.assertEqual(steps, {8})

    def test_no_instrument_function_is_left_alone(self):
        self.compile("__attribute__((no_instrument_function)) int f(int n) { return n + 1; }",
                     "-S", *COUNTING, output="prog.s")
        self.assertNotIn("%fs", (self.dir / "prog.s").read_text())

    def test_the_compiler_says_how_to_load_large_thread_local_storage(self):
        said = self.compile("__thread char buffer[100000]; int get(void) { return buffer[9]; }",
                            "-shared", "-fPIC", "-Werror", *COUNTING, output="large.so").stderr
        self.compile('#include <dlfcn.h>\nint main(void) { return !dlopen("./large.so", 2); }')
        self.execute("./prog", env={"GLIBC_TUNABLES": re.search(r"TUNABLES=([\w.=]+)", said)[1]})

    def test_other_targets_are_an_error(self):
        for target in "-m32", "-mx32":
            refused = self.compile(CHOOSER, "-c", target, *COUNTING, status=1)
            self.assertIn("can be counted only on x86-64", refused.stderr)
