"""A glob means the same at every stage, and files of one name stay apart."""
import json
import shutil

from harness import PLUGIN, Case, calls_of, plugin_args

NAMES = """
    #include <string>
    struct Grid {
        int operator[](int) { return 0; }
        int operator<(int) { return 0; }
        template <class T> int operator<<(T) { return 0; }
        int operator<=(int) { return 0; }
        std::string name() { return {}; }
        int scan(int) const { return [] { return 0; }(); }
    };
    template <class A, class B> struct Pair { template <int> void get() {} };
    namespace { void hidden() {} }
    namespace lib { inline namespace v2 { void api() {} } namespace v1 { void api() {} } }
    #define TIMES(n, call) for (int i = 0; i < n; i++) call
    int main()
    {
        Grid grid;
        Pair<int, char> pair;
        TIMES(2, grid[0]); TIMES(3, grid < 1); TIMES(4, grid << 1); TIMES(5, grid.name());
        TIMES(6, pair.get<0>()); TIMES(7, pair.get<1>()); TIMES(8, hidden());
        TIMES(9, lib::api()); TIMES(10, lib::v1::api());
        TIMES(11, grid <= 1); TIMES(12, grid.scan(1));
    }
"""

UTIL = """
    static volatile int state;
    static void setup(void) { state++; }
    void START(int n) { while (n--) setup(); }
"""


class Globs(Case):
    def counts(self, *arguments):
        return sorted(row["calls"] for row in self.report(*arguments)["functions"]
                      if row["file"] == "main.cc")

    def test_compiling_recording_and_reading_agree(self):
        self.compile(NAMES, name="main.cc", output="all")
        self.record("-o", "files", "./all")
        self.record("-o", "events", "--lttng=events", "./all")
        for glob, counts in (
                ("Grid::operator[], Grid::operator<,Grid::name", [2, 3, 5]),
                ("Grid::operator<<,hidden,lib::api", [4, 8, 9]),
                ("Grid::operator<=,Grid::scan::*", [11, 12]),
                ("Pair::get<1>,lib::v?::api", [7, 9, 10]),
                ("Pair<int, char>::get,Grid::operator[](int),_ZN3lib2v13apiEv", [2, 6, 7, 10])):
            with self.subTest(glob):
                self.assertEqual(self.counts("--inside", glob, "files"), counts)
                self.assertEqual(self.counts("--inside", glob, "events"), counts)
                self.record("--inside", glob, "./all")
                self.assertEqual(self.counts(), counts)
                self.compile(NAMES, *plugin_args(f"include={glob}"), name="main.cc")
                self.record()
                self.assertEqual(self.counts(), counts)

    def test_functions_of_modules(self):
        self.write("shapes.cc", """
            export module geo.shapes;
            export int area(int side) { return side * side; }
            export namespace geo {
                struct Box { int size(const Box &) const; };
                template <class T> T twice(T value) { return value + value; }
            }
            int geo::Box::size(const Box &) const { return 1; }
        """)
        source = """
            import geo.shapes;
            int main() { geo::Box box; return area(0) + geo::twice(0) + box.size(box) - 1; }
        """
        self.write("main.cc", source)
        build = ["g++", "-std=c++20", "-fmodules-ts", PLUGIN, "shapes.cc", "main.cc", "-o", "prog"]
        self.execute(*build)
        self.record()
        chosen = calls_of(self.report("--inside=area,geo::twice,geo::Box::size"))
        self.assertEqual({name.replace("@geo.shapes", "") for name in chosen}, {
            "area(int)", "int geo::twice<int>(int)", "geo::Box::size(geo::Box const&) const"})
        self.execute(*build, *plugin_args("include=geo::twice"))
        self.record()
        self.assertEqual(len(calls_of(self.report())), 1)


class Files(Case):
    def build(self, top, *flags, disk_calls=40):
        """Folder by folder, as recursive Make does. The two files are alike to the byte."""
        for folder in "net", "disk":
            self.write(f"{top}/{folder}/util.c", UTIL)
            self.execute("gcc", PLUGIN, f"-DSTART={folder}", *flags, "-c", "util.c",
                         cwd=self.dir / top / folder)
        self.write(f"{top}/main.c", "void net(int), disk(int);\n"
                                    f"int main(void) {{ net(3); disk({disk_calls}); return 0; }}")
        self.execute("gcc", PLUGIN, *flags, "main.c", "net/util.o", "disk/util.o", "-o", "prog",
                     cwd=self.dir / top)

    def rows(self, *arguments):
        return {row["name"]: row["calls"] for row in self.report(*arguments)["rows"]}

    def test_they_are_named_by_the_folders_that_differ(self):
        self.build("top")
        for options in [], ["--summary"], ["--lttng"], ["--lttng=events"]:
            with self.subTest(options):
                self.record(*options, "top/prog")
                self.assertEqual(self.rows("--by=file"),
                                 {"main.c": 1, "net/util.c": 4, "disk/util.c": 41})
                self.assertRegex(self.ctrace("report", "-bp").stdout,
                                 r" 40 .* setup \(disk/util.c:3\)")
        self.record("top/prog")
        self.assertEqual(self.rows("--by=line")["setup (net/util.c:4)"], 3)
        self.assertEqual(self.replay().count("setup  at net/util.c:4"), 3)
        self.assertEqual(self.ctrace("export").stdout.count('"file":"net/util.c"'), 4)

    def test_the_plugin_takes_those_names(self):
        for glob, probed in ("net/util.c", ["disk"]), ("net/*", ["disk"]), ("to*", ["disk", "net"]):
            self.build("top", *plugin_args(f"exclude-file={glob},main.c"))
            self.record("top/prog")
            self.assertEqual(sorted(calls_of(self.report())), [*probed, "setup"])

    def test_builds_in_different_places_are_summed_and_compared(self):
        for top, calls in ("old", 40), ("new", 50):
            self.build(top, disk_calls=calls)
            self.record("-o", f"{top}.data", f"{top}/prog")
        self.assertEqual(self.rows("--by=file", "old.data", "new.data"),
                         {"main.c": 2, "net/util.c": 8, "disk/util.c": 92})
        change, = json.loads(self.ctrace("diff", "--weight=calls", "--format=json", "old.data",
                                         "new.data").stdout)["functions"]
        self.assertEqual((change["name"], change["file"]), ("setup", "disk/util.c"))

    def test_prefix_maps_give_reproducible_builds(self):
        for target in ".", "/src":
            for top in "one", "other":
                shutil.rmtree(self.dir / top, ignore_errors=True)
                self.build(top, f"-ffile-prefix-map={self.dir / top}={target}")
            self.assertEqual(*((self.dir / top / "prog").read_bytes() for top in ("one", "other")))
            self.record("one/prog")
            self.assertEqual(self.rows("--by=file")["net/util.c"], 4)
