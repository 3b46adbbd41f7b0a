"""A collection beside a recording or an LTTng session."""
from api_harness import ApiCase, parse, tree
from harness import CTRACE, calls_of
from lttng_harness import LttngCase


class Beside(ApiCase, LttngCase):
    def setUp(self):
        super().setUp()
        self.build(r"""
            void *kept;
            CALLED void leaf(void) { kept = malloc(5); }
            CALLED void branch(void) { leaf(); __asm__(""); }
            int main(void)
            {
                for (int i = 0; i < 2; i++) {
                    branch();
                    ctrace_start(CTRACE_FLAG_ALL);
                    branch();
                    ctrace_json(stdout);
                    putchar('\f');
                }
                branch();
            }
        """)

    def test_a_recording_and_the_profile_both_get_every_call(self):
        for options in ([], ["--memory"], ["--summary"], ["--lttng=events"]):
            dumps = self.dumps(CTRACE, "record", *options, "./prog")
            self.assertEqual([(tree(dump), [entry["bytes"] for entry in dump["stack"]])
                              for dump in dumps], [(["branch", " leaf"], [5, 5, 5])] * 2, options)
            self.assertEqual(calls_of(self.report()), dict(main=1, branch=5, leaf=5), options)

    def test_a_recordings_filter_makes_the_profile_incomplete(self):
        dump = self.dumps(CTRACE, "record", "--depth=2", "./prog")[0]
        self.assertEqual((tree(dump), dump["complete"]), (["branch"], False))

    def test_inspected_values_stay_out_of_a_recording(self):
        self.build(r"""
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                CTRACE_INSPECT("word", getenv("WORD"));
                return ctrace_json(stdout);
            }
        """)
        for options in ([], ["--summary"]):
            dump = parse(self.record(*options, "./prog", env={"WORD": "swordfish"}).stdout)
            self.assertEqual(dump["inspect"]["word"]["value"], "swordfish")
            streams = list(self.dir.glob("ctrace.data/*/stream-*"))
            self.assertEqual({b"swordfish" in path.read_bytes() for path in streams}, {False})
