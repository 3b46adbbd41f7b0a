"""CTRACE_COUNTER, CTRACE_MARK and CTRACE_FLOW, from the macro to the replay."""
import re

from annotated import AnnotatedCase
from emulation import CrossCompiling
from harness import calls_of, plugin_args

SOURCE = """
    #include <ctrace.h>
    #include <stdint.h>
    struct request { int id : 5; const char *path; };
    enum level { LOW = 2 };
    CTRACE_SKIP static inline void serve(struct request *r)
    {
        CTRACE_REGION("serving");
        CTRACE_FLOW(r->id);
        CTRACE_MARK("got #r->path, #{r->path:text(r->id)}");
    }
    CTRACE_SKIP __attribute__((noipa)) void unprobed(void) { CTRACE_MARK("no ##values"); }
    int main(void)
    {
        struct request r = { 3, "/index" };
        int depth = -2;

        CTRACE_COUNTER("depth", depth++); CTRACE_COUNTER("depth", (signed char)depth);
        CTRACE_COUNTER("most", UINT64_MAX);
        CTRACE_COUNTER("load", 0.5f); CTRACE_COUNTER("load", 1.25L);
        CTRACE_COUNTER("level", LOW); CTRACE_COUNTER("true", depth < 0);
        serve(&r), unprobed();
        CTRACE_FLOW((const char *)16); CTRACE_FLOW(UINT64_MAX);
        return depth + 1;
    }
"""
EVENTS = ["depth = -2", "depth = -1", "most = 18446744073709551615", "load = 0.5", "load = 1.25",
          "level = 2", "true = 1", "flow 3", "got /index, /in", "no #values", "flow 0x10",
          "flow 18446744073709551615"]


class Events(CrossCompiling, AnnotatedCase):
    def events(self, *command):
        self.record(*command)
        return re.findall(r"^ +-- (.*)", self.replay(), re.MULTILINE)

    def test_each_has_its_value_and_opens_no_call(self):
        for way in self.builds(SOURCE):
            self.assertEqual(self.events(), EVENTS, way)
            self.assertEqual(calls_of(self.report()), {"main": 1, "serving": 1}, way)

    def test_the_portable_probe(self):
        program = self.emulated_program()
        self.cross_compile(SOURCE, "-fchecking")
        self.assertEqual(self.events(*program), EVENTS)
        self.assertEqual(calls_of(self.report()), {"main": 1, "serving": 1})

    def test_an_excluded_expression_is_still_evaluated(self):
        self.compile(SOURCE, "-O2", *plugin_args("exclude=depth,mark"))
        self.assertEqual(self.events(), EVENTS[2:8] + EVENTS[10:])

    def test_cxx(self):
        for way in self.builds("""
            #include <atomic>
            #include <vector>
            extern "C" {
            #include <ctrace.h>
            }
            template <class T> constexpr T note(T n) { CTRACE_COUNTER("n", n); return n; }
            static_assert(note(1) == 1);
            int main(int argc, char **)
            {
                std::atomic<long> waiting(4);

                CTRACE_COUNTER("waiting", waiting);
                CTRACE_COUNTER("size", std::vector<int>{ 1, 2 }.size());
                note(argc), note(argc / 2.0);
                [&] { CTRACE_MARK("#waiting waiting"); return waiting.load(); }();
            }
        """, "-std=c++17", names=["main.cc"]):
            self.assertEqual(self.events(),
                             ["waiting = 4", "size = 2", "n = 1", "n = 0.5", "4 waiting"], way)
