"""Whatever GCC compiles without the plugin it compiles with it, and the program does the same."""
import concurrent.futures
import os
import re
import shutil

from calls_seen import marks_of, stacks_of
from harness import BUILD, PLUGIN, ROOT, Case, calls_of, plugin_args

ORDINARY = ROOT / "tests" / "programs" / "ordinary.c"
CASES = ROOT / "tests" / "cases"
OUTPUT = "sum 536\n"
STACKS = {
    "main": 1, "main;run": 1,
    **{f"main;run;{path}": calls for path, calls in {
        "realigned_with_pushes": 1,
        "realigned_with_pushes;by_value": 1,
        "realigned_with_pushes;by_value;leaf": 1,
        "realigned_with_pushes;realigned_with_pushes": 1,
        "realigned_with_pushes;realigned_with_pushes;by_value": 1,
        "realigned_with_pushes;realigned_with_pushes;by_value;leaf": 1,
        "realigned": 4, "realigned;pushes": 4, "realigned;pushes;leaf": 4,
        "realigned;pushes;by_value": 4, "realigned;pushes;by_value;leaf": 4,
        "growing": 4, "growing;leaf": 4, "variadic": 4, "variadic;leaf": 4,
        "indirect_tail": 4, "indirect_tail;leaf": 2, "indirect_tail;direct_tail": 2,
        "indirect_tail;direct_tail;leaf": 2, "library_tail": 4, "builtin_tail": 4,
        "branching": 4, "branching;weigh": 1, "branching;weigh;leaf": 1,
        "branching;rare": 1, "branching;leaf": 1}.items()}}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wa,--fatal-warnings",
          "-Wl,--fatal-warnings"]
BEFORE_INLINING = plugin_args("before-inlining")[0]
FLAGS = [
    "-O0", "-O1", "-O2", "-O3", "-Os", "-Og", "-O0 -g -fchecking", "-O2 -g3 -fchecking",
    f"-O3 -g -fchecking -fexceptions {BEFORE_INLINING}", "-O2 -fcompare-debug",
    "-O2 -flto", "-O2 -fPIC -fno-plt", "-O2 -fno-pie -no-pie", "-O2 -mcmodel=large",
    "-O2 -masm=intel -fPIC -fno-plt", "-O2 -fcf-protection=full -Wl,-z,ibtplt",
    "-O2 -pg", "-O2 -pg -mfentry -fcf-protection", "-O2 -fpatchable-function-entry=24,4",
    "-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections",
    "-O2 -ffunction-sections -fuse-ld=gold -Wl,--gc-sections,--icf=all",
    "-O2 -mstackrealign -mincoming-stack-boundary=3", "-O2 -maccumulate-outgoing-args",
    "-O2 -fno-omit-frame-pointer -fstack-protector-all -fstack-clash-protection",
    "-O2 -fno-asynchronous-unwind-tables -s", "-O2 -fno-dwarf2-cfi-asm",
    "-O2 -mindirect-branch=thunk -mfunction-return=thunk", "-O2 -fzero-call-used-regs=all",
    "-O2 --coverage", "-O2 -fno-toplevel-reorder -fvisibility=hidden",
    "-O2 -static -lctrace", "-O2 -static-pie -lctrace -Wl,--gc-sections -s",
    "-O2 -static -lctrace -fuse-ld=gold",
    "-O2 -fsanitize=address", "-O2 -fsanitize=thread",
    "-O2 -fsanitize=undefined -fno-sanitize-recover",
]


class Ordinary(Case):
    def check_recording(self, *command):
        alone = self.execute("./prog")
        self.assertEqual((alone.stdout, alone.stderr), (OUTPUT, ""))
        recorded = self.record(*command)
        self.assertIn(OUTPUT, recorded.stdout)
        self.assertRegex(recorded.stderr, r"\Actrace: [\d,]+ calls[^\n]*\n\Z")
        self.assertEqual(stacks_of(self), STACKS)
        self.assertEqual(marks_of(self), {})
        for line in self.replay().splitlines()[2:]:
            self.assertRegex(line, r"  at \S*ordinary\.c:\d+$|   run  at main")
        return recorded


def build_and_check(flags):
    case = Ordinary()
    case.setUp()
    try:
        case.compile(ORDINARY, *STRICT, f"-L{BUILD}", *flags.split())
        case.check_recording()
    finally:
        case.doCleanups()


class Flags(Ordinary):
    def test_the_plain_build_prints_what_the_others_must(self):
        self.compile(ORDINARY, *STRICT, probes=False)
        self.assertEqual(self.execute("./prog").stdout, OUTPUT)

    def test_each_set_of_flags(self):
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for flags, run in [(flags, pool.submit(build_and_check, flags)) for flags in FLAGS]:
                with self.subTest(flags):
                    run.result()

    def test_lto_with_a_link_line_that_lacks_the_plugin(self):
        self.compile(ORDINARY, "-O2", "-flto", "-c", output="ordinary.o")
        self.execute("gcc", "-O2", "-flto", "ordinary.o", "-o", "prog")
        self.check_recording()

    def test_a_shared_library_with_a_version_script(self):
        self.write("exports", "{ global: run; leaf; local: *; };")
        self.compile(ORDINARY, *STRICT, "-O2", "-DLIBRARY", "-fPIC", "-shared",
                     "-Wl,--version-script=exports,-z,defs,-z,text", output="library.so")
        self.compile("int run(void); int main(void) { return run(); }", "-O2", "./library.so")
        self.check_recording()

    def test_a_callback_that_jumps_to_dlopen_searches_its_callers_path(self):
        self.write("private/empty.c", "int empty;")
        self.execute("gcc", "-shared", "private/empty.c", "-o", "private/libempty.so")
        self.write("host.c",
                   'int host(void *(*load)(const char *)) { return !load("libempty.so"); }')
        self.execute("gcc", "-shared", "-fPIC", "host.c", "-o", "host.so", "-Wl,-rpath,private")
        source = """
            #include <dlfcn.h>
            int host(void *(*load)(const char *));
            static void *load(const char *name) { return dlopen(name, RTLD_NOW); }
            int main(void) { return host(load); }"""
        for probes in False, True:
            self.compile(source, "-O2", "./host.so", probes=probes)
            self.record()

    def test_objects_linked_in_two_steps(self):
        self.compile(ORDINARY, "-O2", "-DLIBRARY", "-c", output="ordinary.o")
        self.compile("int run(void); int main(void) { return run(); }", "-c", output="main.o")
        self.execute("ld", "-r", "ordinary.o", "main.o", "-o", "both.o")
        self.execute("gcc", "both.o", "-o", "prog")
        self.check_recording()

    def test_gigabytes_of_static_data(self):
        source = "char huge[3L << 30]; int main(int argc, char **argv) { return huge[argc]; }"
        for model in "medium", "large":
            self.compile(source, f"-mcmodel={model}")
            self.assertIn("1 call", self.record().stderr)

    def test_a_program_without_libc_links_and_runs(self):
        self.compile('void _start(void) { asm("syscall" : : "a"(60), "D"(7)); }', *STRICT, "-O2",
                     "-nostdlib", "-static")
        self.record(status=7)

    def test_targets_without_probes_compile_with_a_note(self):
        source = '/** @ProfileCaption("#n") */\nint twice(int n) { return 2 * n; }'
        for flag in "-m32", "-mx32", "-fsplit-stack", "-mcall-ms2sysv-xlogues":
            with self.subTest(flag):
                probed = self.compile(source, flag, "-O2", "-S", "-Werror", output="-")
                plain = self.compile(source, flag, "-O2", "-S", output="-", probes=False)
                self.assertIn("note: ctrace: this file gets no probes", probed.stderr)
                self.assertEqual(probed.stdout, plain.stdout)

    def test_the_linker_still_drops_unused_functions(self):
        source = """
            void missing(void);
            void unused(void) { missing(); }
            int main(void) { return 0; }"""
        for linker in "bfd", "gold":
            self.compile(source, "-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}")
            self.assertNotIn("unused", self.execute("nm", "prog").stdout)

    def test_no_library_or_search_path_is_added(self):
        def needs(probes):
            self.compile(ORDINARY, probes=probes)
            return re.findall(r".*(?:NEEDED|PATH|TEXTREL|GNU_STACK).*",
                              self.execute("readelf", "-dlW", "prog").stdout)

        self.assertEqual(needs(True), needs(False))


class Compiler(Case):
    def test_inlining_is_decided_as_in_the_plain_build(self):
        source = """
            #include <algorithm>
            #include <map>
            #include <vector>
            int tally(std::vector<int> values) {
                std::map<int, int> counts;
                std::sort(values.begin(), values.end());
                for (int value : values)
                    counts[value]++;
                return counts.size();
            }"""

        def decisions(probes):
            # The plugin turns folding off, so that each function keeps its own row.
            notes = self.compile(source, "-O2", "-S", "-fopt-info-inline-optimized", "-fno-ipa-icf",
                                 name="main.cc", probes=probes).stderr
            return sorted(re.sub(r"/\d+", "", line) for line in notes.splitlines())

        plain = decisions(False)
        self.assertGreater(len(plain), 100)
        self.assertEqual(decisions(True), plain)

    def test_builds_in_two_folders_are_identical(self):
        for folder in "here", "over/there":
            source = self.write(f"{folder}/ordinary.c", ORDINARY.read_text())
            self.compile(source, "-O2", "-g", f"-ffile-prefix-map={source.parent}=.",
                         output=f"{folder}/prog")
        self.execute("cmp", "here/prog", "over/there/prog")

    def test_no_warning_is_added(self):
        source = """
            #include <cstdlib>
            struct Guard { ~Guard(); };
            [[noreturn]] void stop() { Guard guard; std::abort(); }
            static inline int sign(int n) { Guard guard; if (n < 0) return -1; else return 1; }
            static inline void fill(int *to, bool does) { if (does) *to = 1; }
            int use(bool does) { int n; fill(&n, does); return does ? sign(n) : 0; }
            int pick(int n) { switch (n) { case 0: return 1; default: stop(); } }
            void quiet() noexcept { throw_nothing: if (use(true)) goto throw_nothing; }"""
        for flags in ["-O0"], ["-O2"], ["-O0", BEFORE_INLINING], ["-O2", BEFORE_INLINING]:
            with self.subTest(flags):
                built = self.compile(source, "-c", *STRICT, "-Winline", "-Wshadow", "-fchecking",
                                     *flags, name="main.cc")
                self.assertEqual(built.stderr, "")

    def test_gnu_extensions(self):
        for flags in ("-O0", "-O2 -fPIC -fno-plt", f"-O0 -fexceptions {BEFORE_INLINING}",
                      f"-O3 -g -fexceptions -fnon-call-exceptions {BEFORE_INLINING}"):
            with self.subTest(flags):
                self.compile(ROOT / "tests/programs/extensions.c", "-fopenmp", "-fchecking",
                             "-Wall", "-Werror", *flags.split())
                for run in self.execute("./prog"), self.record():
                    self.assertEqual(run.stdout, "5 1 3 4 2 3 4 2 3 4\n")
                self.assertEqual(marks_of(self), {"jump [inferred end]": 1})

    def test_transactional_memory(self):
        self.compile("""
            int count;
            __attribute__((transaction_safe, noinline)) void bump(void) { count++; }
            int main(void) { __transaction_atomic { bump(); } return count - 1; }""",
                     "-fgnu-tm", "-O2", BEFORE_INLINING)
        self.record()
        self.assertEqual(calls_of(self.report()), {"main": 1, "bump": 1})

    def test_modes_that_make_no_code(self):
        self.write("common.h", "static inline int twice(int n) { return 2 * n; }\n")
        for mode in "-E", "-M", "-fsyntax-only":
            self.compile(ORDINARY, mode)
        self.execute("gcc", PLUGIN, "-x", "c-header", "common.h")
        self.compile('#include "common.h"\nint main(void) { return twice(0); }', "-Winvalid-pch",
                     "-Werror")
        self.record()
        self.assertEqual(stacks_of(self), {"main": 1, "main;twice": 1})

    def test_a_loop_of_tail_calls_keeps_a_constant_stack(self):
        source = """
            #define TRACED __attribute__((noipa))
            long ping(long n);
            long (*volatile next)(long) = ping;
            /** @ProfileGroup("inlined") */
            static inline long pong(long n) { return next(n); }
            /** @ProfileCaption("#n") */
            TRACED long pang(long n) { return pong(n); }
            TRACED long ping(long n) { return n ? pang(n - 1) : 0; }
            int main(void) { return ping(100000) != 0; }"""
        for name, flags in ("main.c", []), ("main.cc", []), ("main.cc", [BEFORE_INLINING]):
            with self.subTest(name=name, flags=flags):
                self.compile(source, "-O2", "-fchecking", *flags, name=name)
                self.record("prlimit", "--stack=262144", "./prog")
                stacks = stacks_of(self)
                self.assertEqual(sum(stacks.values()), 300002)
                self.assertLessEqual(max(path.count(";") for path in stacks), 4)


class Tools(Ordinary):
    def test_valgrind_has_nothing_to_report(self):
        self.compile(ORDINARY, "-O2")
        self.check_recording("valgrind", "-q", "--error-exitcode=9", "--leak-check=full", "./prog")

    def test_gdb_breaks_and_unwinds(self):
        self.compile(ORDINARY, "-O2", "-g")
        commands = ["break by_value", "run", "backtrace", "delete", "finish", "next", "continue"]
        shown = self.record("gdb", "-batch", "-nx", *(f"-ex={each}" for each in commands), "./prog")
        self.assertEqual(re.findall(r"^#\d+ +(?:\S+ in )?(\w+)", shown.stdout, re.M)[:4],
                         ["by_value", "realigned_with_pushes", "realigned_with_pushes", "run"])
        self.assertIn(OUTPUT, shown.stdout)
        self.assertEqual(stacks_of(self), STACKS)

    def test_sanitizers_stay_quiet_through_threads_jumps_and_forks(self):
        for sanitizer in "address", "thread":
            for case in "registers/errno_kept", "jumps/longjmp_frames", "processes/fork_return":
                with self.subTest(sanitizer=sanitizer, case=case):
                    self.compile(CASES / case / "main.c", "-O1", f"-fsanitize={sanitizer}", "-lm")
                    recorded = self.record()
                    self.assertEqual(recorded.stdout, self.execute("./prog").stdout)
                    self.assertRegex(recorded.stderr, r"\Actrace: [\d,]+ calls[^\n]*\n\Z")

    def test_a_set_user_id_program_ignores_the_variables(self):
        if os.geteuid() or os.statvfs(self.dir).f_flag & os.ST_NOSUID:
            self.skipTest("needs root, and a file system that honours set-user-ID")
        self.dir.chmod(0o777)
        runtime = shutil.copy(BUILD / "libctrace.so.1", self.dir)
        variables = {"CTRACE_OUTPUT": "trace", "CTRACE_RUNTIME": runtime}
        source = """
            #include <sys/auxv.h>
            int main(void) { return getauxval(AT_SECURE); }"""
        for linked in [], ["-Wl,--no-as-needed", runtime, f"-Wl,-rpath,{self.dir}"]:
            self.compile(source, *linked)
            shutil.chown(self.dir / "prog", "nobody")
            self.execute("./prog", env=variables)
            shutil.rmtree(self.dir / "trace")
            (self.dir / "prog").chmod(0o4755)
            self.assertEqual(self.execute("./prog", env=variables, status=1).stderr, "")
            self.assertFalse((self.dir / "trace").exists())
