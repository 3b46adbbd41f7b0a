"""Rows for the calls that probed code makes of libraries."""
import json
import re

from harness import BUILD, NO_LIBRARY_CALLS, WORKLOADS, Case, arcs_of, calls_of, plugin_args

COUNTING = ["", "all", "random"]

ORDINARY = """
    #include <fcntl.h>
    #include <math.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>

    static void *volatile kept;
    static volatile double angle = 0.5;

    static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    __attribute__((noipa)) void release(void *block) { free(block); }
    __attribute__((noipa)) void work(int fd, size_t size)
    {
        char text[64], copy[64];
        int numbers[] = { 2, 1 };

        snprintf(text, sizeof text, "%.2f %d %d %d %d %d", sin(angle), 1, 2, 3, 4, 5);
        if (strcmp(text, "0.48 1 2 3 4 5") != 0 || read(fd, copy, size) != 0)
            abort();
        qsort(numbers, 2, sizeof *numbers, compare);
        release(kept = malloc(100));
    }
    int main(void)
    {
        int fd = open("/dev/null", O_RDONLY);

        for (int i = 0; i < 300; i++)
            work(fd, 8);
        return close(fd);
    }
"""
ARCS = {"main>open": 1, "main>close": 1, "main>work": 300, "work>snprintf": 300, "work>sin": 300,
        "work>read": 300, "work>qsort": 300, "qsort>compare": 300, "work>malloc": 300,
        "work>release": 300, "release>free": 300}

ESCAPES = """
    #include <dlfcn.h>
    #include <execinfo.h>
    #include <pthread.h>
    #include <setjmp.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #include <string>

    #define APART extern "C" __attribute__((noipa))
    static jmp_buf place;
    static volatile size_t huge = 1ULL << 60;
    static void *volatile kept;

    APART void after() { getpid(); }
    APART void jumps() { longjmp(place, 1); }
    APART void lands() { if (!setjmp(place)) jumps(); after(); }
    APART void catches() { try { std::__throw_length_error("long"); } catch (...) { } after(); }
    APART void exhausts() { try { kept = new char[huge]; } catch (...) { } after(); }
    APART void spawns()
    {
        pid_t child = vfork();
        if (!child)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    struct Cleanup { ~Cleanup() { after(); } };
    APART void *sleeps(void *) { Cleanup cleanup; for (;;) pause(); }
    APART void cancels()
    {
        pthread_t thread;
        pthread_create(&thread, NULL, sleeps, NULL);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    APART bool looks_back()
    {
        void *caller;
        Dl_info about;
        return backtrace(&caller, 1) && dladdr(caller, &about) &&
               about.dli_saddr == (void *)looks_back && dlsym(RTLD_NEXT, "getpid");
    }
    int main()
    {
        for (int i = 0; i < 20; i++) {
            lands();
            catches();
            exhausts();
            spawns();
            cancels();
            if (!looks_back())
                return 1;
        }
    }
"""


class LibraryCalls(Case):
    shows_library_calls = True

    def assert_arcs(self, expected, *options):
        for counting in COUNTING:
            with self.subTest(counting=counting):
                self.record(*options, "./prog", env={"CTRACE_COUNTING": counting})
                arcs = arcs_of(self.report())
                self.assertEqual({arc: arcs.get(arc) for arc in expected}, expected)

    def test_every_way_of_linking(self):
        for flags in ("-O0", "-O2", "-O2 -fno-plt", "-O2 -fno-plt -fno-pie -no-pie -masm=intel",
                      "-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fcf-protection -Wl,-z,now",
                      f"-O2 -ffunction-sections -Wl,--gc-sections -static -L{BUILD} -lctrace"):
            with self.subTest(flags):
                self.compile(ORDINARY, *flags.split(), "-lm")
                self.assert_arcs(ARCS)

    def test_only_library_rows_are_marked(self):
        self.compile(ORDINARY, "-O2", "-lm")
        self.record()
        own = {row["name"] for row in self.report()["functions"] if not row.get("library")}
        self.assertEqual(own, {"main", "work", "release", "compare"})
        self.assertRegex(self.ctrace("report", "--by=file").stdout, r"\(libraries\)")

    def test_each_way_to_leave_them_out_gives_the_same_arcs(self):
        expected = {"main>work": 300, "work>compare": 300, "work>release": 300}
        self.compile(ORDINARY, "-O2", "-lm")
        self.record()
        self.assertEqual(arcs_of(self.report("--no-library-calls")), expected)
        dump = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual({(call["function"], call["level"]) for call in dump[1:]},
                         {("main", 1), ("work", 2), ("compare", 3), ("release", 3)})
        self.record("--no-library-calls", "./prog")
        self.assertEqual(arcs_of(self.report()), expected)
        self.compile(ORDINARY, "-O2", "-lm", NO_LIBRARY_CALLS)
        self.record()
        self.assertEqual(arcs_of(self.report()), expected)
        self.compile(ORDINARY, "-O2", "-lm", *plugin_args("exclude=s*"))
        self.record()
        self.assertEqual({"sin", "snprintf", "read"} & set(calls_of(self.report())), {"read"})

    def test_calls_through_pointers(self):
        source = """
            #include <stdlib.h>
            #include <unistd.h>
            typedef void (*any)(void);
            typedef ssize_t (*reader)(int, void *, size_t);
            static ssize_t own(int fd, void *to, size_t size) { return 0; }
            any table[] = { (any)read, (any)write, (any)own, (any)free };
            __attribute__((noipa)) ssize_t last(int i) { return ((reader)table[i])(-1, 0, 0); }
            int main(void)
            {
                for (int i = 0; i < 30; i++) {
                    ((reader)table[i % 3])(-1, 0, 0);
                    ((void (*)(void *))table[3])(NULL);
                    last(i % 3);
                }
                return table[0] != (any)read;
            }
        """
        for flags in "-O0", "-O2", "-O2 -fno-pie -no-pie -fcf-protection -masm=intel":
            self.compile(source, *flags.split())
            self.assert_arcs({"main>free": 30, **{f"{caller}>{callee}": 10
                                                  for caller in ("main", "last")
                                                  for callee in ("read", "write", "own")}})

    def test_taking_an_address_breaks_no_build(self):
        self.write("system/optional.h", "void optional(void *);")
        for flags in ("-mavx2", "-mforce-indirect-call", "-mcmodel=large", "-fPIC -fno-plt"):
            with self.subTest(flags):
                self.compile("""
                    #include <optional.h>
                    #include <stdlib.h>
                    void (*release)(void *) = free, (*unused)(void *) = optional;
                    void add(float *restrict a, float *restrict b)
                    {
                        for (int i = 0; i < 64; i++)
                            a[i] += b[i];
                    }
                    int main(void) { release(malloc(1)); }
                """, "-O2", "-isystem", "system", "-fdata-sections", "-Wl,--gc-sections",
                             *flags.split())
                self.record()

    def test_a_call_that_gcc_expands_is_none(self):
        self.compile("""
            #include <string.h>
            char from[64], to[64];
            __attribute__((noipa)) void small(void) { memcpy(to, from, 8); }
            __attribute__((noipa)) void any(size_t size) { memcpy(to, from, size); }
            int main(void) { small(); any(8); }
        """, "-O2")
        self.assert_arcs({"small>memcpy": None, "any>memcpy": 1})

    def test_calls_that_do_not_simply_return(self):
        for level in "-O0", "-O2":
            self.compile(ESCAPES, level, "-rdynamic", name="main.cc")
            self.assert_arcs({"lands>_setjmp": 20, "jumps>longjmp": 20, "lands>after": 20,
                              "catches>std::__throw_length_error(char const*)": 20,
                              "catches>after": 20, "spawns>vfork": 20, "spawns>waitpid": 20,
                              "sleeps>pause": 20, "after>getpid": 80, "main>looks_back": 20,
                              "looks_back>dlsym": 20, "exhausts>after": 20,
                              "exhausts>operator new[](unsigned long)": 20})

    def test_a_library_with_probes_has_one_row(self):
        self.write("system/shapes.h", "int area(int), probed_alias(int), plain(int);")
        self.compile("int area(int n) { return n * n; }", "-shared", "-fPIC", name="shapes.c",
                     output="libshapes.so")
        self.compile("int plain(int n) { return n; }", "-shared", "-fPIC", name="plain.c",
                     output="libplain.so", probes=False)
        for flags in "-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt":
            with self.subTest(flags):
                self.compile("""
                    #include <shapes.h>
                    __attribute__((noipa)) int last(int n) { return area(n); }
                    int main(void) { for (int i = 0; i < 9; i++) plain(area(i) + last(i)); }
                """, "-O2", flags, "-isystem", "system", "-L.", "-lshapes", "-lplain",
                             f"-Wl,-rpath,{self.dir}")
                self.assert_arcs({"main>area": 9, "last>area": 9, "main>plain": 9,
                                  "area>area": None})
                self.assertEqual([row["name"] for row in self.report()["functions"]
                                  if row.get("library")], ["plain"])

    def test_weak_wrapped_and_versioned_symbols_bind_as_before(self):
        self.write("system/maybe.h", "void absent(void) __attribute__((weak));")
        self.compile("""
            #include <stdlib.h>
            __asm__(".symver realpath, realpath@GLIBC_2.2.5");
            int old_one_allocates(void) { return realpath("/", NULL) != NULL; }
        """, "-c", name="old.c", output="old.o")
        self.compile("""
            #include <maybe.h>
            #include <stdlib.h>
            #include <unistd.h>
            int old_one_allocates(void);
            pid_t __wrap_getpid(void) { return 7; }
            int main(void)
            {
                if (absent)
                    absent();
                return getpid() != 7 || old_one_allocates() || !realpath("/", NULL);
            }
        """, "old.o", "-isystem", "system", "-Wl,--wrap=getpid")
        self.execute("./prog")
        self.assert_arcs({"main>__wrap_getpid": 1, "main>getpid": None, "main>realpath": 1})

    def test_bytes_stay_with_the_programs_function(self):
        self.compile(ORDINARY, "-O2", "-lm")
        for options in [], ["--summary"]:
            self.record("--memory", *options, "./prog")
            rows = {row["name"]: row for row in self.report()["functions"]}
            self.assertEqual((rows["work"]["allocated_bytes"], rows["malloc"]["allocated_bytes"],
                              rows["release"]["freed_bytes"]), (30000, 0, 30000))

    def test_slowest_names_the_call(self):
        self.compile("""
            #include <unistd.h>
            __attribute__((noipa)) void save(int slow) { usleep(slow ? 50000 : 0); getpid(); }
            int main(void) { for (int i = 0; i < 9; i++) save(i == 4); }
        """, "-O2")
        self.record()
        self.assertRegex(self.ctrace("slowest", "save", "--top=1").stdout, r"\+\S+ ms in usleep")

    def test_system_calls_agree_with_strace(self):
        self.compile(ORDINARY, "-O2", "-lm")
        self.execute("strace", "-c", "-P", "/dev/null", "-o", "counts", "./prog")
        counted = {name: int(calls) for calls, name in
                   re.findall(r"(\d+) +(read|close)$", (self.dir / "counts").read_text(), re.M)}
        self.record()
        calls = calls_of(self.report())
        self.assertEqual(counted, {"read": calls["read"], "close": calls["close"]})

    def test_hot_calls_are_counted_and_get_their_time_from_samples(self):
        source = """
            #include <string.h>
            #include <stdlib.h>
            static char text[4000];
            __attribute__((noipa)) long parse(const char *digits) { return CALL; }
            int main(void)
            {
                memset(text, '0', sizeof text - 1);
                for (int i = 0; i < 1500000; i++)
                    text[0] += parse(text);
            }
        """
        # A stub that jumps, and a wrapper.
        for name, arguments in ("strtol", "digits + 3600, 0, 10"), ("strspn", 'digits, "10"'):
            with self.subTest(name):
                self.compile(source, "-O2", f"-DCALL={name}({arguments}) & 0x100000")
                self.record()
                rows = {row["name"]: row for row in self.report()["functions"]}
                self.assertEqual(rows[name]["calls"], 1500000)
                self.assertLess(rows[name]["timed_calls"], 1000000)
                self.assertGreater(rows[name]["self_ns"], 0.7 * rows["main"]["total_ns"])

    def test_the_c_api_leaves_them_out(self):
        self.compile(WORKLOADS.parent / "e2e/runtime/api_collector.c", "-shared", "-fPIC",
                     f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace", output="api.so", probes=False)
        self.compile(ORDINARY, "-O2", "-lm")
        self.record("env", f"LD_PRELOAD={self.dir}/api.so", "./prog")
        dump = json.loads(next(self.dir.glob("api-*.json")).read_text())["stack"]
        self.assertEqual({call["function"] for call in dump[1:]},
                         {"main", "work", "compare", "release"})
        self.assertEqual(arcs_of(self.report())["qsort>compare"], 300)
