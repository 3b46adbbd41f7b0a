"""Captions that reach into the program's data: elements, formats, sizes and wrapped values."""
from annotated import AnnotatedCase
from harness import plugin_args

CXX = ["main.cc"]
PRELUDE = """
    #include <ctrace.h>
    #include <stdint.h>
    #include <string.h>
    #include <sys/mman.h>
    #pragma GCC diagnostic ignored "-Wunused-parameter"
"""


class Elements(AnnotatedCase):
    def test_by_constants_and_variables(self):
        self.assert_captions(PRELUDE + """
            struct item { int id; const char *name; };
            struct grid { short cells[2][3]; int row : 3; struct item last[1]; };
            struct object { void *ptr; };
            struct client { int argc; struct object **argv; };
            static const char *names[] = { "zero", "one", "two" };
            static const int second = 1;
            __thread int turn;
            /** @ProfileCaption("#argv[1] #1[0][2] #{ argv [ #2 ] }") */
            void words(const char **argv, unsigned char n) {}
            /** @ProfileCaption("#items[i].name #items[0]->id #names[i] #names[second] #turn") */
            void pick(struct item *items, long i) {}
            /** @ProfileCaption("#g.cells[1][2] #{g.cells[g.row][i]} #g.cells.size()") */
            void copy(struct grid g, int i) {}
            /** @ProfileCaption("#{c->argv[0]->ptr:text} #{c->argv[1 of c->argc]->ptr:text}") */
            void call(struct client *c) {}
            int main(void)
            {
                const char *argv[] = { "abc", "def", "ghi" };
                struct item items[] = { { 7, "a" }, { 8, "b" } };
                struct grid g = { { { 1, 2, 3 }, { 4, 5, -6 } }, 1, { { 0, 0 } } };
                struct object get = { (void *)"GET" }, key = { (void *)"key" };
                struct object *both[] = { &get, &key };
                struct client c = { 2, both };

                words(argv, 2), words(0, 2);
                turn = second + !names[0], pick(items, 1), pick(items + 1, -1);
                copy(g, 1), copy(g, 3), g.row = -1, copy(g, 0);
                call(&c), c.argc = 1, call(&c), call(0);
            }
        """, ["def 99 ghi", "(null) (null) (null)", "b 7 one one 1", "a 8 (none) one 1",
              "-6 5 2", "-6 (none) 2", "-6 (none) 2", "GET key", "GET (none)", "(null) (null)"])

    def test_text_and_hex(self):
        self.assert_captions(PRELUDE + r"""
            struct key { const void *data; int size; uint8_t tag[4]; };
            enum mode { WRITE = 0x12 };
            /** @ProfileCaption("#{k.data:text(k.size)}|#{k.tag:text}|#{k.tag:text(k.size)}") */
            void by_value(struct key k) {}
            /** @ProfileCaption("#{p:text} #{1:text(2)} #{argv[1]:text(sizes[1])}") */
            void pointers(void *p, const char **argv, const size_t *sizes) {}
            /** @ProfileCaption("#{1:hex} #{2:hex} #{3:hex} #{4:hex} #{5:hex} #{6:hex}") */
            void hex(unsigned a, signed char b, long c, enum mode d, const char *e, __int128 f) {}
            int main(void)
            {
                static char big[300];
                struct key k = { "a\0cdefg", 3, { 'w', 'x', 'y', 'z' } };
                const char *argv[] = { "", "second" };
                size_t sizes[] = { 0, 3 };

                by_value(k), k.size = 6, by_value(k), k.size = -1, by_value(k);
                k.data = 0, k.size = 0, by_value(k), k.size = 1, by_value(k);
                k.data = memset(big, 'x', 300), k.size = 300, by_value(k);
                pointers((void *)"void", argv, sizes);
                hex(0xbeef, -1, 0, WRITE, (const char *)16, (__int128)1 << 64);
            }
        """, ["a␀c|wxyz|wxy", "a␀cdef|wxyz|wxyz", "|wxyz|", "|wxyz|", "(null)|wxyz|w",
              "x" * 256 + "…|wxyz|wxyz", "void vo sec",
              "0xbeef 0xff 0x0 0x12 0x10 0x10000000000000000"])

    def test_nothing_is_read_beyond_a_length_or_a_count(self):
        self.assert_captions(PRELUDE + """
            /** @ProfileCaption("#{data:text(size)} #{data[size of size]}") */
            void show(const char *data, size_t size) {}
            int main(void)
            {
                char *page = (char *)mmap(0, 2 << 16, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                char *end = page + (1 << 16);

                mprotect(end, 1 << 16, PROT_NONE);
                show((char *)memcpy(end - 3, "end", 3), 3), show(end, 0);
            }
        """, ["end (none)", " (none)"], *plugin_args("unchecked-captions"), names=["main.c"])

    def test_bad_pointers_and_indexes_never_fault(self):
        self.assert_captions(PRELUDE + """
            struct list { const char **items; long count; };
            /** @ProfileCaption("#l->items[i] #{l->items[0]:text(l->count)}") */
            void show(struct list *l, long i) {}
            int main(void)
            {
                const char *items[] = { "ab", (const char *)8 };
                struct list l = { items, 1 };

                show(&l, 1), show(&l, 1L << 55), show((struct list *)8, 0);
                l.items++, show(&l, -1);
            }
        """, ["(unreadable) a", "(unreadable) a", "(unreadable) (unreadable)", "ab (unreadable)"],
            names=["main.c"])

    def test_c11_atomics(self):
        self.assert_captions(PRELUDE + """
            struct state { _Atomic int n; _Atomic(const char *) name; _Atomic double load; };
            _Atomic short level = -2;
            /** @ProfileCaption("#s->n #s->name #s->load #level #{s->name[s->n]} #flag") */
            void show(struct state *s, _Atomic _Bool flag) {}
            int main(void) { struct state s = { 1, "ab", 0.5 }; show(&s, 1); }
        """, ["1 ab 0.5 -2 98 true"], names=["main.c"])


class StandardClasses(AnnotatedCase):
    def test_sizes_and_elements(self):
        sized = {
            "std::vector<long>(5)": 5, "std::vector<int>()": 0, "std::vector<bool>(70)": 70,
            "std::string(40, 'x')": 40, 'std::wstring(L"ab")': 2, 'std::string_view("abc")': 3,
            "std::array<int, 4>()": 4, "std::array<int, 0>()": 0, "std::span<int>(three, 2)": 2,
            "std::span(three)": 3, "std::list<int>(6)": 6, "shifted": 999,
            "std::set<int>{ 1, 2 }": 2, "std::multimap<int, int>{ { 1, 1 }, { 1, 2 } }": 2,
            "std::unordered_map<int, int>{ { 1, 1 } }": 1, "std::queue<int>(shifted)": 999,
            "std::initializer_list<int>{ 1, 2 }": 2, "&shifted": 999,
            "std::make_unique<std::vector<int>>(3)": 3,
        }
        headers = "array deque list map memory queue set span string unordered_map vector".split()
        self.assert_captions(PRELUDE + "".join(f"#include <{h}>\n" for h in headers) + """
            /** @ProfileCaption("#c.size()") */
            template <class T> void show(const T &c) {}
            /** @ProfileCaption("#rows[i][1] #rows[i].size() #{bytes:text} #{bytes:text(i)} "
                                "#pair[i]") */
            void pick(const std::vector<std::vector<std::string>> &rows, const size_t &i,
                      std::span<const uint8_t> bytes, std::array<int, 2> pair) {}
            int main()
            {
                int three[3] = {};
                const uint8_t bytes[] = { 'o', 'k' };
                std::deque<int> shifted(1000);

                shifted.pop_front();
                %s;
                for (size_t i : { 0, 1, 3 })
                    pick({ { "a" }, { "b", "c" } }, i, bytes, { 8, 9 });
            }
        """ % ";".join(f"show({value})" for value in sized),
            [str(size) for size in sized.values()]
            + ["(none) 1 ok  8", "c 2 ok o 9", "(none) (none) ok ok (none)"],
            "-std=c++20", *plugin_args("annotated-only"), names=CXX)

    def test_wrapped_values(self):
        shown = {
            "std::atomic<int>(-3)": "-3", "std::atomic<bool>(true)": "true",
            'std::atomic<const char *>("at")': "at", "std::atomic<double>(1.5)": "1.5",
            "std::optional<int>(0)": "0", "std::optional<int>()": "(none)",
            'std::optional<std::string>("opt")': "opt", "std::optional<std::string>()": "(none)",
            "5ns": "5ns", "6us": "6us", "-7ms": "-7ms", "1.5s": "1.5s", "2min": "2min", "3h": "3h",
            "std::chrono::duration<int, std::ratio<2, 60>>(4)": "4[1/30]s",
            "std::optional(8ms)": "8ms", "std::optional<std::chrono::seconds>()": "(none)",
            "std::chrono::steady_clock::time_point(9ns)": "9ns",
            'std::filesystem::path("/a/b")': "/a/b", "std::make_unique<int>(4)": "4",
            "std::unique_ptr<int>()": "(null)", "owner": "held", "std::cref(*owner)": "held",
            "std::weak_ptr(owner)": "held", "std::weak_ptr(std::make_shared<int>(1))": "1",
            "expired": "(none)", "std::shared_ptr<user>(owner, (user *)32)": "0x20",
            "std::shared_ptr<int[]>(owner, (int *)48)": "0x30",
        }
        self.assert_captions(PRELUDE + """
            #include <atomic>
            #include <chrono>
            #include <filesystem>
            #include <optional>
            using namespace std::literals;
            struct user { int id; };
            class slice {
                const char *data_ = "keyed";
                size_t size_ = 3;
            };
            namespace db { inline int opened = 5; namespace { std::string name = "db"; }
            /** @ProfileCaption("#{key.data_:text(key.size_)} #a->id #b->id #n #opened #name") */
            void get(const slice &key, std::optional<user> a, const std::atomic<user *> &b,
                     std::optional<short> n) {}
            }
            /** @ProfileCaption("#1") */
            template <class T> void show(const T &value) {}
            int main()
            {
                auto owner = std::make_shared<std::string>("held");
                std::weak_ptr<int> expired = std::make_shared<int>(1);
                user ann = { 7 };

                %s;
                db::get({}, ann, &ann, 2), db::get({}, {}, nullptr, {});
            }
        """ % ";".join(f"show({value})" for value in shown),
            [*shown.values(), "key 7 7 2 5 db", "key (none) (null) (none) 5 db"],
            "-std=c++17", *plugin_args("annotated-only"), names=CXX)

    def test_variables_without_storage(self):
        source = PRELUDE + """
            template <class T> T scale = 2;
            template <class T> struct pool {
                static int used, unused;
                static constexpr const char *name = "pool";
                static const int limit = 4;
                /** @ProfileCaption("%s") */
                void take() { used += scale<T> + limit + !name; }
            };
            template <class T> int pool<T>::used = 1;
            template <class T> int pool<T>::unused = 1;
            int main() { pool<long>().take(); }
        """
        self.assert_captions(source % "#name #limit #used", ["pool 4 1"], "-std=c++14", names=CXX)
        for name in "scale", "unused":
            self.assertIn(f"no parameter '{name}'",
                          self.diagnostics(source % f"#{name}", name="main.cc", status=1)[0])

    def test_the_size_of_a_string_of_the_old_abi(self):
        self.assert_captions(PRELUDE + """
            #include <string>
            /** @ProfileCaption("#s.size() #s[4] #s[5]") */
            void show(const std::string &s) {}
            int main() { show("abcde"); }
        """, ["5 101 (none)"], "-D_GLIBCXX_USE_CXX11_ABI=0", names=CXX, levels=["-O0"])


class Mistakes(AnnotatedCase):
    def test_each_names_its_cause(self):
        mistakes = {
            "#s.rows[2]": "'s.rows' has only 2 elements",
            "#s.rows[idnex]": "the function has no parameter 'idnex'; did you mean 'index'?",
            "#totl": "the function has no parameter 'totl'; did you mean 'total'?",
            "#s.rows[p]": "'p' is not an integer of up to 64 bits",
            "#s.rows[0x1]": "an index is a decimal number or a variable",
            "#{s.rows[index + 1]}": "an index is a decimal number or a variable",
            "#{s.rows[]}": "expected a number or a variable in the brackets",
            "#s.rows[99999999999999999999]": "'99999999999999999999' is too large",
            "#index[1]": "'index' has no elements that lie side by side; if the brackets are "
                         "meant as text, write '#{index}' before them",
            "#p[1]": "the size of the elements of 'p' is not known here",
            "#{p:txet}": "there is no format 'txet'; did you mean 'text'?",
            "#{p:}": "expected 'text' or 'hex' after ':'",
            "#{p:hex(2)}": "only 'text' takes a length",
            "#{p:text(s.siz_)}": "'s' has no data member 'siz_'; did you mean 'size_'?",
            "#{p:text(2}": "a length is a decimal number or a variable",
            "#{index:text}": "'text' is for a pointer, or an array or container of bytes",
            "#{v:text}": "'text' is for a pointer, or an array or container of bytes",
            "#{s:hex}": "'hex' is for an integer or a pointer",
            "#s.size()": "the size of 's' is unknown, since a caption calls no function; name a "
                         "data member; did you mean 'size_'?",
            "#v.empty()": "no function but size() can be called",
            "#v.size": "did you mean 'v.size()'?",
            "#unused.size()": "nothing in this file uses this instance of a template",
            "#v": "a whole container cannot be shown; add '.size()'",
            "#{v[v[v[v[v[0]]]]]}": "its brackets nest too deeply",
        }
        source = "#include <vector>\nstruct slice { int rows[2], size_; }; int total;\n"
        source += "std::vector<int> used; std::vector<long> *unused;\n"
        for n, reference in enumerate(mistakes):
            source += (f'/** @ProfileCaption("{reference}") */ '
                       f"void f{n}(slice s, int index, void *p, std::vector<int> &v) {{}}\n")
        found = sorted(self.diagnostics(source, name="main.cc", status=1),
                       key=lambda line: int(line.split(":")[0]))
        self.assertEqual(len(found), len(mistakes), found)
        for line, (reference, message) in zip(found, mistakes.items()):
            self.assertIn(f"error: '{reference}' in the caption", line)
            self.assertIn(message, line)

    def test_brackets_that_are_text_stay_text(self):
        self.assert_captions(PRELUDE + """
            /** @ProfileCaption("#{s}[1] #s() #s[#i] #s (#i) #s[a b] #s[] #s[-1] #s:text") */
            void f(const char *s, int i) {}
            int main(void) { f("n", 2); }
        """, ["n[1] n() n[2] n (2) n[a b] n[] n[-1] n:text"], names=["main.c"], levels=["-O0"])
