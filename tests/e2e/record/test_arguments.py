"""record --args: arguments and results, with no annotation and no debugging information."""
import json
import random
import re
import signal

from harness import CTRACE, Case
from lttng_harness import BABELTRACE, FILTER, LttngCase

STRUCTURES = {"struct one": "int a;", "struct two": "long a, b;", "struct real": "double a, b;",
              "struct mixed": "float a; long b;", "struct big": "long a[5];",
              "struct aligned": "long double a;"}
INTEGERS = {"signed char": (-2**7, 2**7), "unsigned char": (0, 2**8), "short": (-2**15, 2**15),
            "unsigned short": (0, 2**16), "int": (-2**31, 2**31), "unsigned": (0, 2**32),
            "long": (1 - 2**63, 2**63), "unsigned long": (0, 2**64), "__int128": (-2**62, 2**62),
            "enum kind": (0, 2)}
REALS = ["float", "double", "double"]
TYPES = [*STRUCTURES, *INTEGERS, *REALS, "long double", "bool", "void *", "const char *"]


def random_value(rng, kind):
    if kind in STRUCTURES:
        return f"({kind}){{ 0 }}"
    if kind in INTEGERS:
        return f"({kind})({rng.randrange(*INTEGERS[kind])}{'UL' if 'unsigned' in kind else 'L'})"
    return {"bool": rng.choice(["true", "false"]), "void *": f"(void *){rng.randrange(1, 2**47)}",
            "const char *": f'"text {rng.randrange(1000)}"'}.get(
        kind, f"{rng.randrange(-4000, 4000) / 4}")


def printing(kind, name):
    if kind in STRUCTURES:
        return f'(void){name}; printf("{{…}}");'
    if kind in INTEGERS:
        form = '"%lu", (unsigned long)' if "unsigned" in kind else '"%ld", (long)'
    else:
        form = {"bool": '"%s", truth + 6 * ', "void *": '"%p", ',
                "const char *": r'"\"%s\"", '}.get(kind, '"%g", (double)')
    return f"printf({form}{name});"


def random_program(seed):
    """Each function prints the caption that its call should have."""
    rng = random.Random(seed)
    text = ["#include <stdbool.h>", "#include <stdio.h>", "enum kind { NO, YES };",
            r'static const char *truth = "false\0true";',
            *(f"{name} {{ {members} }};" for name, members in STRUCTURES.items())]
    calls = []
    for number in range(40):
        kinds = rng.choices(TYPES, k=rng.randrange(8))
        kinds += rng.choices(list(INTEGERS), k=rng.choice([0, 8]))
        kinds += rng.choices(REALS, k=rng.choice([0, 10]))
        rng.shuffle(kinds)
        result = rng.choice([kind for kind in TYPES if kind != "long double"])
        parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(kinds))
        text += [f"__attribute__((noipa)) {result} f{number}({parameters or 'void'}) {{",
                 f"{result} result = {random_value(rng, result)};",
                 *(f'printf("p{i}="); {printing(kind, f"p{i}")} printf(" ");'
                   for i, kind in enumerate(kinds)),
                 f'printf("-> "); {printing(result, "result")} puts(""); return result; }}']
        calls.append(f"f{number}({', '.join(random_value(rng, kind) for kind in kinds)});")
    return "\n".join([*text, "int main(void) { for (int i = 0; i < 3; i++) {", *calls, "} }"])


class Arguments(Case):
    def captions(self, *options):
        """Each is "name: caption", in the order of entry."""
        return [f"{name}: {caption}" for name, caption in re.findall(
            r'^ *\S+ \S+ +(\S.*?)  "(.*)"(?:  at | +[(\[]|$)', self.replay(*options), re.MULTILINE)]

    def assert_captions(self, source, expected, *flags, name="main.c", levels=("-O0", "-O2")):
        for level in levels:
            self.compile(source, level, "-fchecking", *flags, name=name)
            for env in {}, {"CTRACE_COUNTING": "all"}:
                self.record("--args=f_*,*::f_*", "./prog", env=env)
                self.assertEqual(self.captions(), expected, (level, env))

    def test_random_signatures_agree_with_the_programs_printout(self):
        for seed, (name, level) in enumerate([("main.c", "-O0"), ("main.c", "-O2"),
                                              ("main.cc", "-O0"), ("main.cc", "-O2")]):
            self.compile(random_program(seed), level, name=name)
            for env in {}, {"CTRACE_COUNTING": "all"}:
                printed = self.record("--args=f*", "./prog", env=env).stdout.splitlines()
                self.assertEqual(len(printed), 120)
                self.assertEqual([each.split(": ", 1)[1] for each in self.captions()], printed,
                                 (seed, env))

    def test_odd_calls(self):
        self.assert_captions("""
            #include <setjmp.h>
            #include <string.h>
            #define APART __attribute__((noipa))
            static jmp_buf away;
            APART int f_text(char *a, char *b, const volatile char *c) { return a == b || !c; }
            APART void f_void(void) {}
            APART void f_variadic(int n, ...) {}
            APART int f_old(c, x) char c; float x; { return c + x; }
            APART __attribute__((ms_abi))
            double f_windows(int a, double b, __int128 c, int d, int e, __int128 f) { return b; }
            APART long double f_long(long double x) { return x; }
            APART int f_jump(int n) { longjmp(away, n); }
            /** @ProfileCaption("its own #n") */
            APART int f_own(int n) { return n; }
            APART long other(long n) { return n + 1; }
            APART int f_tail(int n) { return other(n); }
            APART long f_chain(long n) { return other(n * 2); }
            APART long f_head(long n) { return f_chain(n + 1); }
            APART size_t f_library(const char *text) { return strlen(text); }
            int main(void)
            {
                f_text(0, (char *)8, (char *)16), f_void(), f_variadic(1, 2), f_old(1, 1.5);
                f_windows(1, 2.5, 3, 4, 5, 6), f_long(0.25), f_own(3), f_tail(1);
                for (int i = 0; i < 2; i++)
                    f_head(i), f_library("four");
                if (!setjmp(away))
                    f_jump(1);
                return 0;
            }
        """, ["f_text: a=(null) b=(unreadable) c=0x10 -> 0", "f_variadic: n=1 ...",
              "f_old: c=1 x=1.5 -> 2", "f_windows: a=1 b=2.5 c={…} d=4 e=5 f={…} -> 2.5",
              "f_long: x=0.25 -> {…}", "f_own: its own 3", "f_tail: n=1 -> 2",
              "f_head: n=0 -> 3", "f_chain: n=1 -> 3", 'f_library: text="four" -> 4',
              "f_head: n=1 -> 5", "f_chain: n=2 -> 5", 'f_library: text="four" -> 4',
              "f_jump: n=1 -> (no result)"], "-std=gnu17", "-w")

    def test_a_chain_that_returns_unseen_has_no_result(self):
        self.compile("long outside(long n) { return n + 1; }", "-c", name="outside.c",
                     output="outside.o", probes=False)
        self.compile("""
            long outside(long n);
            __attribute__((noipa)) long f_tail(long n) { return outside(n); }
            /** @ProfileSkip */
            __attribute__((noipa)) long unprobed(void) { return f_tail(5) + 1; }
            int main(void) { return f_tail(1) + unprobed() + outside(7) - 17; }
        """, "-O2", "outside.o")
        self.record("--args=f_tail", "./prog")
        self.assertEqual(self.captions(), ["f_tail: n=1 -> 2", "f_tail: n=5 -> (no result)"])

    def test_a_clone_says_what_is_gone(self):
        self.assert_captions("""
            volatile int sink;
            static __attribute__((noinline)) int f_constant(int n, int m) { return sink = n * m; }
            static __attribute__((noinline)) int f_unused(int n, int m) { return sink + m; }
            static __attribute__((noinline)) int f_scalar(const int *p, int m) { return *p + m; }
            int main(int argc, char **argv)
            {
                int local = argc + 4;

                f_constant(7, argc);
                return f_unused(argc, argc + 1) + f_scalar(&local, argc) - 15;
            }
        """, ["f_constant: n=(optimised out) m=1 -> (optimised out)",
              "f_unused: n=(optimised out) m=2 -> 9", "f_scalar: p=(optimised out) m=1 -> 6"],
            levels=["-O3"])

    def test_a_part_that_was_split_off_is_no_second_call(self):
        self.compile("""
            #include <stdio.h>
            int f_split(int cheap, int n)
            {
                if (__builtin_expect(cheap, 1))
                    return 0;
                for (int i = 0; i < n; i++)
                    printf("%d", i), printf("%d", n), printf("%d", i * n), printf("%d", i + n);
                return printf("%d", n * 100);
            }
            int (*volatile whole)(int, int) = f_split;
            int main(int argc, char **argv)
            {
                return whole(0, 2) + f_split(argc - 1, argc) + f_split(argc, argc) - 6;
            }
        """, "-O2")
        self.assertIn("f_split.part", self.execute("nm", "prog").stdout)
        self.record("--args=f_split", "./prog")
        self.assertEqual(self.captions(), ["f_split: cheap=0 n=2 -> 3",
                                           "f_split: cheap=(optimised out) n=1 -> 3"])

    def test_cxx(self):
        self.compile("""
            #include <string>
            #include <string_view>
            #define APART __attribute__((noipa))
            struct owner { APART owner(int size) {} ~owner() {} APART int get(int) { return 2; } };
            APART std::string f_text(const std::string &a, std::string_view b, std::string c)
            {
                return a + c;
            }
            APART std::string_view f_view(long a, long b, long c, long d, long e,
                                          std::string_view v, const char *&p) { return v; }
            APART const int &f_refer(const int &n, double &x, owner &o, owner copy) { return n; }
            template <class... T> APART bool f_pack(T... rest) { return true; }
            APART int f_throw(int n) { throw n; }
            int main()
            {
                const char *text = "p";
                double x = 0.5;
                owner one(4);

                one.get(1), f_text("a", "b", "c"), f_view(1, 2, 3, 4, 5, "view", text);
                f_refer(3, x, one, one), f_pack(1, 2.5);
                try { f_throw(1); } catch (int) {}
            }
        """, "-O2", "-std=c++17", "-fchecking", name="main.cc")
        self.record("--args=f_*,owner::owner,owner::get", "./prog")
        self.assertEqual(
            [re.sub("0x[0-9a-f]+", "ADDRESS", each.split("): ")[1]) for each in self.captions()],
            ["this=ADDRESS size=4", "this=ADDRESS 1 -> 2", 'a="a" b="b" c="c" -> "ac"',
             'a=1 b=2 c=3 d=4 e=5 v="view" p="p" -> "view"', "n=3 x=0.5 o=ADDRESS copy={…} -> 3",
             "rest#0=1 rest#1=2.5 -> true", "n=1 -> (no result)"])

    def test_long_texts_are_cut(self):
        names = [f"text{i}" for i in range(40)]
        self.compile(f"""
            int f({", ".join(f"char *{name}" for name in names)}) {{ return 5; }}
            char text[] = "{"x" * 300}";
            int main(void) {{ return f({", ".join(["text"] * 40)}) - 5; }}
        """)
        self.record("--args=f", "./prog")
        (caption,) = self.captions()
        self.assertRegex(caption, r'^f: (text\d+="x{256}…" ){20,}.*…')

    def test_a_hot_function_is_always_timed(self):
        self.compile("""
            __attribute__((noipa)) int hot(int n) { return n + 1; }
            __attribute__((noipa)) int tiny(int n) { return n; }
            int main(void) { for (int i = 0; i < 2000000; i++) tiny(i), i % 20 || hot(i % 40); }
        """, "-O2")
        self.assertIn("tiny functions were counted", self.record("--args=hot", "./prog").stderr)
        self.assertEqual(
            {row["name"]: row["calls"] for row in self.report("--by=caption")["rows"]},
            {"n=0 -> 1": 50000, "n=20 -> 21": 50000})

    def test_mistakes_are_pointed_out(self):
        self.compile('#include <stdio.h>\nint main(void) { return puts("") - 1; }')
        line = self.record("--args=main,mian,puts", "./prog").stderr
        self.assertEqual(line.count("--args"), 2, line)
        self.assertIn("no function in the trace matches 'mian'; did you mean 'main'?", line)
        self.assertIn("'puts' matches only library calls", line)
        self.assertIn("a summary has no single calls",
                      self.record("--args=main", "--summary", "./prog", status=125).stderr)


class Outputs(LttngCase):
    SOURCE = """
        #include <unistd.h>
        /** @ProfileCaption("wait #ms: #return") */
        __attribute__((noipa)) int nap(int ms) { return usleep(ms * 1000) + 4; }
        __attribute__((noipa)) int scale(const char *unit, int ms) { return nap(ms) + 3; }
        int main(int argc, char **argv) { return scale("metre", argc > 1 ? 1200 : 2) - 7; }
    """

    def test_every_output_has_both(self):
        self.compile(self.SOURCE, "-O2")
        self.execute("./prog", env={"CTRACE_OUTPUT": "ctrace.data",
                                    "CTRACE_OPTIONS": "--args scale"})
        for command in (["replay"], ["replay", "--min-duration=1ms"], ["replay", "--inside=scale"],
                        ["report", "--by=caption"], ["export"], ["export", "--format=forp"]):
            text = self.ctrace(*command).stdout.replace('\\"', '"')
            self.assertIn('unit="metre" ms=2 -> 7', text, command)
            self.assertIn("wait 2: 4", text, command)
        self.assertIn('unit="metre" ms=2 -> 7', self.ctrace("slowest", "scale").stdout)
        self.ctrace("html", "-o", "page.html")
        self.assertIn("wait 2: 4", (self.dir / "page.html").read_text())

    def test_a_kept_call_that_outlasts_a_batch(self):
        self.compile(self.SOURCE, "-O2")
        self.record("--args=scale", "--keep-slow=nap,scale:1ms", "./prog", "long")
        events = json.loads(self.ctrace("export").stdout)["traceEvents"]
        self.assertEqual(
            sorted(each["args"]["caption"] for each in events if "caption" in each.get("args", {})),
            ['unit="metre" ms=1200 -> 7', "wait 1200: 4"])

    def test_lttng_and_babeltrace(self):
        self.compile(self.SOURCE, "-O2")
        for trace, *options in ["files"], ["packed", "--lttng=packed"], ["plain", "--lttng=events"]:
            self.record("--args=scale", "-o", trace, *options, "./prog")
            texts = [self.replay(trace), self.execute(*BABELTRACE, trace, *FILTER).stdout,
                     *(self.execute(*BABELTRACE, trace, *graph,
                                    "--component=sink.ctrace.timeline").stdout
                       for graph in ([], FILTER))]
            if trace == "plain":
                self.assertEqual(re.findall(r'text = "(returns .*?)"', texts.pop(1)),
                                 ["returns 4", "returns 7"])
            for text in texts:
                self.assertIn('unit="metre" ms=2 -> 7', text.replace('\\"', '"'), trace)
                self.assertIn("wait 2: 4", text, trace)

    def test_each_attachment_has_its_own_choice(self):
        self.compile("""
            #include <stdio.h>
            #include <stdlib.h>
            __attribute__((noipa)) double half(int n) { return n / 2.0; }
            int main(void)
            {
                for (char in[32]; puts("ready") >= 0 && !fflush(stdout) && fgets(in, 32, stdin);)
                    half(atoi(in)), half(1);
            }
        """, "-O2")
        service = self.start_service()
        for options in [], ["--args=half"], []:
            recorder = self.start(CTRACE, "record", "-p", service.process.pid, *options)
            self.assertIn("ctrace: attached; press Ctrl-C to stop\n",
                          iter(recorder.stderr.readline, ""))
            service.serve(3)
            recorder.send_signal(signal.SIGINT)
            self.assertNotIn("--args", recorder.communicate(timeout=60)[1])
            self.assertEqual(re.findall(r'half  "(.*)"', self.replay()),
                             ["n=3 -> 1.5", "n=1 -> 0.5"] * len(options))
        self.assertEqual(service.finish(), (0, ""))
