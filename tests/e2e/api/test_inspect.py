"""CTRACE_INSPECT, in C and C++."""
import re

from api_harness import LIBRARY, ApiCase, parse
from harness import GCC_MAJOR, PLUGIN, ROOT


def brief(value):
    """A value on one line, with every address as ADDRESS."""
    text, parts = value.get("value", ""), value.get("properties")
    if isinstance(text, dict):
        assert parts is None and list(text) == [str(index) for index in range(len(text))], value
        text, parts = "", list(map(brief, text.values()))
    elif parts is not None:
        parts = [f"{name}={brief(part)}" for name, part in parts.items()]
    if "left_out" in value:
        parts.append(f"+{value['left_out']}")
    text = re.sub("0x[0-9a-f]{5,}", "ADDRESS", text)
    return text if parts is None else text + "{" + ",".join(parts) + "}"


class Values(ApiCase):
    def assert_shown(self, declarations, cases, *flags, name):
        """Each case is an expression, its type and its value."""
        lines = "".join(f'CTRACE_INSPECT("{at}", {case[0]});\n' for at, case in enumerate(cases))
        for level in ("-O0", "-O2"):
            self.build(f"""{declarations}
                ctrace_start(CTRACE_FLAG_ALL);
                {lines} return ctrace_json(stdout); }}""", level, "-fchecking", *flags, name=name)
            shown = self.dump()["inspect"]
            self.assertEqual([(case[0], shown[str(at)]["type"], brief(shown[str(at)]))
                              for at, case in enumerate(cases)], cases, level)

    def test_c(self):
        self.assert_shown("""
            #include <sys/mman.h>
            enum colour { RED, GREEN = 5 };
            struct point { int x, y; };
            typedef struct { struct point corners[2]; struct point at; } box;
            struct node { const char *name; struct node *next; };
            struct bits { int low : 3; unsigned high : 9; union { char c; bool b; }; char tail[]; };
            struct huge { int first; char rest[64 << 20]; } huge;
            CALLED struct point make(void) { return (struct point){ 8, 9 }; }
            int main(void) {
                int count = 0, grid[2][2] = { { 1, 2 }, { 3, 4 } }, many[40] = { 0 };
                register uint8_t byte = 200;
                const volatile float ratio = 0.1f;
                enum colour colour = GREEN;
                char word[] = "hello";
                box b = { .at = { 1, -2 } };
                struct node ring = { "a", &ring }, wild = { (char *)8, (struct node *)16 };
                static struct bits bits = { -2, 300, { 1 } };
                struct point *null = NULL;
                char *pages = mmap(0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                struct point *edge = (struct point *)(pages + 4092);
                mprotect(pages + 4096, 4096, PROT_NONE);
        """, [
            ("++count", "int", "1"),
            ("count", "int", "1"),
            ("&count", "int *", "ADDRESS{*=1}"),
            ("grid + 1", "int (*)[2]", "ADDRESS{0=3,1=4}"),
            ("byte", "uint8_t", "200"),
            ("ratio", "float", "0.1"),
            ("2.5L", "long double", "2.5"),
            ("(bool)2", "bool" if GCC_MAJOR >= 16 else "_Bool", "true"),
            ("colour", "enum colour", "GREEN"),
            ("word", "char[6]", "hello"),
            ("word + 1", "char *", "ello"),
            ("grid", "int[2][2]", "{{1,2},{3,4}}"),
            ("many", "int[40]", "{" + "0," * 32 + "+8}"),
            ("b", "box", "{corners={{…},{…}},at={x=1,y=-2}}"),
            ("make()", "struct point", "{x=8,y=9}"),
            ("(struct point){ 1, 2 }", "struct point", "{x=1,y=2}"),
            ("&ring", "struct node *", "ADDRESS{name=a,next=ADDRESS{name=a,next=ADDRESS}}"),
            ("wild", "struct node", "{name=(unreadable),next=0x10 (unreadable)}"),
            ("null", "struct point *", "(null)"),
            ("*null", "struct point", "(null)"),
            ("*wild.next", "struct node", "(unreadable)"),
            ("edge", "struct point *", "ADDRESS{x=0,y=(unreadable)}"),
            ("bits", "struct bits", "{low=-2,high=300,c=1,b=true,tail=}"),
            ("bits.low", "signed char", "-2"),
            ("huge", "struct huge", "{first=0,rest=}"),
            ("(void *)pages", "void *", "ADDRESS"),
            ("(struct opaque *)pages", "struct opaque *", "ADDRESS"),
            ("&puts", "int (*)(const char *)", "ADDRESS"),
            ("1.0 + 2.0i", "complex double", "{…}"),
        ], name="main.c")

    def test_cpp(self):
        self.assert_shown("""
            #include <array>
            #include <memory>
            #include <string>
            #include <vector>
            namespace shop {
            enum class State { open, paid };
            struct Base { virtual ~Base() {} int id = 3; };
            class Order : public Base {
                std::string customer = "Ada";
                std::vector<int> items{ 1, 2 };
                const int &first = id;
            public:
                Order() {}
                Order(const Order &) = delete;
                void operator&() const = delete;
            };
            struct Shared : virtual Base { int own = 1; };
            struct Flags { unsigned on : 1; };
            }
            int main() {
                shop::Order order;
                shop::Flags flags{ 1 };
                auto unique = std::make_unique<int>(5);
                auto shared = std::make_shared<shop::Base>();
                struct Local { double x; } local{ 1.5 };
                int numbers[] = { 4, 5 };
        """, [
            ("order", "shop::Order", "{customer=Ada,items={1,2},first=3,id=3}"),
            ("shop::State::paid", "shop::State", "paid"),
            ("shop::Shared()", "shop::Shared", "{own=1,id={…}}"),
            ("flags.on", "unsigned int", "1"),
            ("std::string(20, 'x')", "std::__cxx11::basic_string<char>", "x" * 20),
            ('std::string_view("abc", 2)', "std::basic_string_view<char>", "ab"),
            ("std::vector<long>()", "std::vector<long int>", "{}"),
            ("std::array<int, 2>{ 6, 7 }", "std::array<int, 2>", "{6,7}"),
            ("unique", "std::unique_ptr<int, std::default_delete<int> >", "ADDRESS{*=5}"),
            ("shared", "std::shared_ptr<shop::Base>", "ADDRESS{id=3}"),
            ("local", "main()::Local", "{x=1.5}"),
            ("numbers", "int[2]", "{4,5}"),
            ('"text"', "char[5]", "text"),
        ], name="main.cc")


class Places(ApiCase):
    def test_each_note_has_its_call_and_line(self):
        self.build("""
            CALLED void visit(int n) { CTRACE_INSPECT("n", n); }
            int main(void)
            {
                CTRACE_INSPECT("early", 1);
                ctrace_start(CTRACE_FLAG_ALL);
                CTRACE_INSPECT(NULL, 1);
                visit(10);
                visit(20);
                ctrace_end();
                CTRACE_INSPECT("late", 1);
                return ctrace_json(stdout);
            }
        """)
        note = dict(file="main.c", type="int")
        self.assertEqual(self.dump()["inspect"], {
            "(null)": dict(note, lineno=6, stack_idx=0, value="1"),
            "n": dict(note, lineno=1, stack_idx=2, value="20",
                      earlier=[dict(note, lineno=1, stack_idx=1, value="10")])})

    def test_every_compiler_takes_it_without_a_warning(self):
        source = """
            #include <ctrace.h>
            struct pair { int a; unsigned b : 2; };
            int main(void)
            {
                struct pair pair = { 1, 2 };
                int count = 0, only_inspected[2] = { 1, 2 };
            #ifdef COLLECT
                ctrace_start(CTRACE_FLAG_TIME);
            #endif
                CTRACE_INSPECT("pair", pair);
                CTRACE_INSPECT("bits", pair.b);
                CTRACE_INSPECT("float", 0.5f);
                CTRACE_INSPECT("array", only_inspected);
                CTRACE_INSPECT("count", ++count);
            #ifdef COLLECT
                ctrace_json(stdout);
            #endif
                return count != 1;
            }
        """
        strict = ("-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion",
                  "-Wcast-qual", "-Wundef", "-Wdouble-promotion", "-Werror",
                  f"-I{ROOT}/runtime/include", "-o", "prog")
        cpp = ("-std=c++11", "-Wold-style-cast", "-Wzero-as-null-pointer-constant",
               self.write("main.cc", source))
        c = ("-std=c99", self.write("main.c", source))
        for compiler in (("gcc", *c), ("clang", *c), ("g++", *cpp), ("clang++", *cpp)):
            self.execute(*compiler, *strict, "-DCOLLECT", *LIBRARY)
            note = parse(self.execute("./prog").stdout)["inspect"]["pair"]
            self.assertEqual((note["lineno"], note["value"], "type" in note),
                             (11, "(compiled without the plugin)", False))
        for compiler in (("gcc", *c), ("gcc", PLUGIN, *c), ("g++", PLUGIN, *cpp)):
            self.execute(*compiler, *strict)
            self.execute("./prog")

    def test_in_awkward_code(self):
        self.build("""
            int main(int argc, char **argv)
            {
                int vla[argc], (*rows)[argc] = &vla;
                struct { int n; char text[argc]; } sized;
                vla[0] = sized.n = 1, sized.text[0] = 0;
                void nested(void) { CTRACE_INSPECT("nested", argc); }
                ctrace_start(CTRACE_FLAG_ALL);
                nested();
                CTRACE_INSPECT("vla", vla);
                CTRACE_INSPECT("rows", rows);
                CTRACE_INSPECT("sized", sized);
                CTRACE_INSPECT("function", main);
                #pragma omp parallel num_threads(2)
                CTRACE_INSPECT("parallel", argv[0]);
                return ctrace_json(stdout);
            }
        """, "-fopenmp", "-fchecking")
        shown = self.dump()["inspect"]
        self.assertEqual({name: brief(value) for name, value in shown.items()},
                         dict(nested="1", vla="{…}", rows="ADDRESS", sized="{n=1,text=}",
                              function="{…}", parallel="./prog"))
        self.assertEqual(len(shown["parallel"]["earlier"]), 1)
