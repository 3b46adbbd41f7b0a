"""What programs can ask only of GCC 14 and later. scripts/compilers gives these a compiler."""
import unittest

from calls_seen import bare
from harness import GCC_MAJOR, Case, calls_of

MUSTTAIL = """
    #include <ctrace.h>
    #define APART __attribute__((noinline))
    #define JUMP __attribute__((musttail)) return
    APART long pong(long n);
    CTRACE_HIGHLIGHT APART long ping(long n) { if (!n) return 0; JUMP pong(n - 1); }
    APART long pong(long n) { if (!n) return 0; JUMP ping(n - 1); }
    CTRACE_CAPTION("#n") APART long down(long n) { if (!n) return 0; JUMP down(n - 1); }
    long (*volatile pointer)(long) = down;
    CTRACE_HIGHLIGHT APART long indirect(long n) { JUMP pointer(n); }
    CTRACE_HIGHLIGHT __attribute__((always_inline)) inline long relay(long n) { JUMP pong(n); }
    APART long host(long n) { JUMP relay(n); }
    CTRACE_SKIP APART long unprobed_host(long n) { JUMP relay(n); }
    /* Deeper than the stack, were these calls. */
    int main(void) { return ping(999999) + indirect(999999) + host(0) + unprobed_host(0); }
"""

CONVENTIONS = """
    #include <ctrace.h>
    volatile long one = 1;
    CTRACE_CAPTION("#a #f") __attribute__((noipa, CONVENTION))
    long sum(long a, long b, long c, long d, long e, long f) { return a + b + c + d + e + f; }
    __attribute__((noipa, CONVENTION))
    long relay(long a, long b, long c, long d, long e, long f) { return sum(f, e, d, c, b, a); }
    int main(void) { long kept = one * 100; return relay(one, 2, 3, 4, 5, 6) + kept != 121; }
"""


class NewerGcc(Case):
    def calls(self):
        self.execute("./prog")
        self.record("--summary", "./prog")
        return {bare(name): count for name, count in calls_of(self.report()).items()}

    @unittest.skipIf(GCC_MAJOR < 15, "musttail came with GCC 15")
    def test_musttail_calls_stay_jumps(self):
        for name in "main.c", "main.cc":
            for level in "-O0", "-Og", "-O1", "-O2":
                with self.subTest(name=name, level=level):
                    self.compile(MUSTTAIL, level, "-fchecking", name=name)
                    self.assertEqual(self.calls(), {
                        "main": 1, "ping": 500_000, "pong": 500_002, "indirect": 1,
                        "down": 1_000_000, "host": 1, "relay": 2})

    @unittest.skipIf(GCC_MAJOR < 14, "these conventions came with GCC 14 and 16")
    def test_conventions_that_save_no_registers(self):
        for convention in ["no_callee_saved_registers"] + ["preserve_none"] * (GCC_MAJOR >= 16):
            for flags in ["-O0"], ["-O2"], ["-O2", "-fplugin-arg-ctrace-instructions"]:
                with self.subTest(convention=convention, flags=flags):
                    self.compile(CONVENTIONS, f"-DCONVENTION={convention}", "-Werror", *flags)
                    self.assertEqual(self.calls(), {"main": 1, "relay": 1, "sum": 1})


if __name__ == "__main__":
    unittest.main()
