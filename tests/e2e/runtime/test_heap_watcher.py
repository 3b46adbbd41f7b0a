"""The library that watches the allocator, with a listener that prints each event in order."""
from harness import BUILD, ROOT, Case

WATCHER = f"{BUILD}/libctrace-memory.so.1"
JEMALLOC = "libjemalloc.so.2"
LINKED = ["-Wl,--as-needed", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace-memory"]

PROLOGUE = """
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <new>
extern "C"
#endif
void watch(bool on);
static volatile size_t huge = SIZE_MAX / 4;
"""

FAMILY = """
int main(void) {
    void *p, *early = malloc(99), *grown = malloc(98);
    watch(true);
    free(early);
    free(realloc(grown, 1));
    free(malloc(0));
    free(calloc(3, 5));
    free(aligned_alloc(64, 128));
    free(memalign(64, 17));
    free(valloc(18));
    assert(posix_memalign(&p, 256, 19) == 0 && (uintptr_t)p % 256 == 0);
    assert(posix_memalign(&p, 3, 20) == EINVAL);
    assert(!malloc(huge) && errno == ENOMEM && !calloc(huge, 8));
    assert(!realloc(p, huge) && !reallocarray(p, huge, 8) && errno == ENOMEM);
    p = reallocarray(realloc(p, 1 << 20), 3, 7);
    assert(!realloc(p, 0));
    free(realloc(NULL, 22));
    errno = EDOM;
    free(strdup("abc"));
    free(NULL);
    assert(errno == EDOM);
    watch(false);
}
"""
FAMILY_EVENTS = ("+1 -1 +0 -0 +15 -15 +128 -128 +17 -17 +18 -18 +19 -19 +1048576 -1048576 +21 -21 "
                 "+22 -22 +4 -4 ")

OPERATORS = """
#define BOTH(base, make, drop) \\
    operator delete(operator new(base make) drop); operator delete[](operator new[](base make) drop)
#define AND(...) , __VA_ARGS__
static void *reserve;
static void release() { free(reserve); std::set_new_handler(nullptr); }
extern "C" void use_operators() {
    auto wide = std::align_val_t(64);
    BOTH(0, , );
    BOTH(2, , AND(2));
    BOTH(3, AND(std::nothrow), AND(std::nothrow));
    BOTH(4, AND(wide), AND(wide));
    BOTH(5, AND(wide), AND(5, wide));
    BOTH(64, AND(wide, std::nothrow), AND(wide, std::nothrow));
    reserve = malloc(7);
    std::set_new_handler(release);
    try { operator delete(operator new(huge)); abort(); } catch (std::bad_alloc &) {}
    assert(!operator new[](huge, std::nothrow));
    delete new char;
}
"""
# The exception is a block too, of a size that is the C++ library's affair.
OPERATOR_EVENTS = ("^" + "".join(rf"\+{n} -{n} " * 2 for n in (0, 2, 3, 4, 5, 64)) +
                   r"\+7 -7 (\+(\d{3}) -\2 ){1,2}\+1 -1 $")
USE_OPERATORS = "int main() { watch(true); use_operators(); watch(false); }"

ONE_BLOCK = "int main(void) { watch(true); free(malloc(5)); watch(false); }"

BUMP_ALLOCATOR = """
static _Alignas(16) char pool[1 << 20];
static size_t used;
void *malloc(size_t n) { used += (n + 16) & -16; return pool + sizeof pool - used; }
void free(void *p) {}
void *calloc(size_t n, size_t size) { return malloc(n * size); }
void *realloc(void *p, size_t n) {
    void *moved = malloc(n);
    if (p) memmove(moved, p, 1);
    free(p);
    return moved;
}
"""


class Watcher(Case):
    def build(self, source, *flags, name="main.c"):
        if not (self.dir / "listener.o").exists():
            self.compile(ROOT / "tests/e2e/runtime/heap_listener.c", "-c", "-fPIC", "-D_GNU_SOURCE",
                         f"-I{ROOT}", output="listener.o", probes=False)
        self.compile(PROLOGUE + source, "listener.o", "-w", "-fno-builtin", *flags, name=name,
                     probes=False)

    def library(self, source, output, *flags, name="library.c"):
        self.compile(PROLOGUE + source, "-shared", "-fPIC", "-w", "-fno-builtin", *flags,
                     name=name, output=output, probes=False)
        return str(self.dir / output)

    def events(self, *preloads):
        return self.execute("./prog", env={"LD_PRELOAD": " ".join(preloads)}).stdout

    def test_malloc_family(self):
        self.build(FAMILY)
        self.assertEqual(self.events(WATCHER), FAMILY_EVENTS)
        self.assertEqual(self.events(WATCHER, JEMALLOC), FAMILY_EVENTS)

    def test_rarer_functions(self):
        self.build("""
            void free_sized(void *, size_t) __attribute__((weak));
            void free_aligned_sized(void *, size_t, size_t) __attribute__((weak));
            int main(void) {
                watch(true);
                free_sized(pvalloc(5), 5);
                free_aligned_sized(aligned_alloc(32, 64), 32, 64);
                watch(false);
            }""")
        self.assertEqual(self.events(WATCHER), "+5 -5 +64 -64 ")

    def test_operators(self):
        self.build(OPERATORS + USE_OPERATORS, name="main.cc")
        self.assertRegex(self.events(WATCHER), OPERATOR_EVENTS)
        self.assertRegex(self.events(WATCHER, JEMALLOC), OPERATOR_EVENTS)

    def test_operators_with_jemalloc_linked(self):
        self.build(OPERATORS + USE_OPERATORS, f"-l:{JEMALLOC}", name="main.cc")
        self.assertRegex(self.events(WATCHER), OPERATOR_EVENTS)

    def test_operators_in_a_plugin_of_a_c_program(self):
        self.build("""
            int main(void) {
                void (*use)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW), "use_operators");
                use();
                assert(!dlerror());
                watch(true); use(); watch(false);
            }""")
        for flags in [], ["-static-libstdc++"]:
            self.library(OPERATORS, "plugin.so", *flags, name="plugin.cc")
            self.assertRegex(self.events(WATCHER), OPERATOR_EVENTS)

    def test_replaced_operators_stay_in_charge(self):
        replaced = """
            void *operator new(size_t n) { return (char *)malloc(n + 16) + 16; }
            void operator delete(void *p) noexcept { free((char *)p - 16); }
            """
        use = "int main() { watch(true); delete new int; delete[] new char[9]; watch(false); }"
        self.build(replaced + use, name="main.cc")
        self.assertEqual(self.events(WATCHER), "+20 -20 +25 -25 ")
        self.build(use, self.library(replaced, "new.so", name="new.cc"), name="main.cc")
        self.assertEqual(self.events(WATCHER), "+20 -20 +25 -25 ")

    def test_allocator_that_calls_itself_counts_once(self):
        self.build("int main(void) { watch(true); free(realloc(calloc(2, 4), 9)); watch(false); }",
                   self.library(BUMP_ALLOCATOR, "bump.so"))
        self.assertCountEqual(self.events(WATCHER).split(), ["+8", "-8", "+9", "-9"])

    def test_block_freed_while_nobody_listens_is_forgotten(self):
        self.build("""
            int main(void) {
                watch(true);
                void *gone = malloc(5), *kept = malloc(6);
                watch(false);
                free(gone);
                assert(malloc(5) == gone);
                watch(true);
                free(gone);
                free(kept);
                watch(false);
            }""")
        self.assertEqual(self.events(WATCHER), "+5 +6 -6 ")

    def test_block_freed_behind_its_back_ends_when_its_address_returns(self):
        self.build("""
            void dallocx(void *, int);
            int main(void) { watch(true); dallocx(malloc(5), 0); free(malloc(6)); watch(false); }
            """, f"-l:{JEMALLOC}")
        self.assertEqual(self.events(WATCHER), "+5 -5 +6 -6 ")

    def test_linking_survives_as_needed(self):
        self.build('int main(void) { watch(true); strdup("ab"); watch(false); }', *LINKED)
        self.assertEqual(self.events(), "+3 ")
        self.assertNotIn("libstdc++", self.execute("ldd", "prog").stdout)

    def test_linking_leaves_the_other_libraries_in_place(self):
        self.build(FAMILY, *LINKED, f"-l:{JEMALLOC}")
        self.assertEqual(self.events(), FAMILY_EVENTS)
        self.assertIn(JEMALLOC, self.execute("ldd", "prog").stdout)
        self.build(OPERATORS + USE_OPERATORS, *LINKED, "-static-libstdc++", name="main.cc")
        # The program's own copy of new asks malloc() for what it likes.
        self.assertRegex(self.events(), r"^\+1 -1 .* \+7 -7 .* \+1 -1 $")

    def test_allocators_that_come_first_are_unseen(self):
        self.build(BUMP_ALLOCATOR + ONE_BLOCK)
        self.assertEqual(self.events(WATCHER), "unseen ")
        self.build(ONE_BLOCK)
        self.assertEqual(self.events(JEMALLOC, WATCHER), "unseen ")

    def test_program_that_takes_the_address_of_malloc(self):
        self.build("void *volatile p; void f(void) { p = malloc; p = free; }" + ONE_BLOCK,
                   "-fno-pie", "-no-pie")
        self.assertEqual(self.events(WATCHER), "+5 -5 ")
        self.assertEqual(self.events(JEMALLOC, WATCHER), "unseen ")

    def test_sanitizers_are_unseen_and_still_work(self):
        for sanitizer in "address", "leak", "thread":
            with self.subTest(sanitizer):
                self.build(ONE_BLOCK, f"-fsanitize={sanitizer}", name="main.cc")
                run = self.execute("setarch", "-R", "env", f"LD_PRELOAD={WATCHER}", "./prog")
                self.assertEqual((run.stdout, run.stderr), ("unseen ", ""))
        self.build("int main() { delete new char[4]; }", "-fsanitize=address", name="main.cc")
        run = self.execute("./prog", env={"LD_PRELOAD": WATCHER}, status=1)
        self.assertIn("alloc-dealloc-mismatch (operator new [] vs operator delete)", run.stderr)
        self.assertNotIn("ctrace-memory", run.stderr)
