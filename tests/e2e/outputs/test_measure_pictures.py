"""Bytes, the CPU split, instructions and summaries in flame, export, replay, slowest and diff."""
import json

from harness import WORKLOADS, Case, plugin_args


class Measures(Case):
    def record_server(self, *options, flags=(), requests="100"):
        self.compile(WORKLOADS / "server.c", "-O2", *flags)
        self.record(*options, "./prog", requests)

    def timeline(self):
        return json.loads(self.ctrace("export").stdout)["traceEvents"]

    def test_memory(self):
        self.record_server("--memory")
        leaks = self.stacks("--weight=leaked")
        self.assertEqual(leaks["serve;handle;open_session"], 2560)
        self.assertNotIn("serve;handle;parse", leaks)
        self.assertIn("<title>parse (400 KiB, ", self.ctrace("flame", "--weight=allocated").stdout)
        self.assertRegex(self.replay(), r"s +\+256 B +open_session .*leaked 256 B")

        stack = json.loads(self.ctrace("export", "--format=forp").stdout)["stack"]
        self.assertEqual({each["bytes"] for each in stack if each["function"] == "open_session"},
                         {256})
        heap = [each["args"]["bytes"] for each in self.timeline() if each["ph"] == "C"]
        self.assertEqual(heap[-1], stack[0]["bytes"])
        self.assertGreater(max(heap), 4096)

        data = self.page_model()["data"]
        self.assertIn("leaked", [measure["name"] for measure in data["measures"]])
        self.assertEqual([each["own"]["leaked"] for each in data["functions"]
                          if each["name"] == "open_session"], [2560])

    def test_a_gate_needs_the_measure_on_both_sides(self):
        self.record_server("--memory", "-o", "watched")
        self.record("./prog", "100")
        for sides in ("watched", "ctrace.data"), ("ctrace.data", "watched"):
            self.assertIn("--memory", self.ctrace("diff", *sides, "--fail-above=allocated:5%",
                                                  status=2).stderr)

    def test_an_instruction_gate_points_at_mix_under_render(self):
        counting = plugin_args("instructions")
        self.record_server("-o", "fast", flags=[*counting, "-DFAST"])
        self.record_server("-o", "normal", flags=counting)
        self.record("-o", "again", "./prog", "100")
        gate = "--fail-above=instructions:5%"
        self.assertRegex(self.ctrace("diff", "fast", "normal", gate, status=1).stdout,
                         r"function\n.* mix  most under render ")
        self.ctrace("diff", "normal", "fast", gate)
        self.ctrace("diff", "normal", "again", gate)

    def test_waiting(self):
        self.record_server("--cpu", requests="900")
        blocked = self.stacks("--weight=blocked")
        self.assertGreater(blocked["serve;handle;call_backend"], 900 * 100000)
        self.assertIn("Width is time running", self.ctrace("flame", "--weight=running").stdout)
        self.assertRegex(self.replay(), r"call_backend .*blocked \d")
        self.assertTrue(any(each["args"].get("blocked_ns") for each in self.timeline()
                            if each["name"] == "call_backend"))
        self.assertIn("in query itself, blocked", self.ctrace("slowest", "handle").stdout)

    def test_a_summary_says_that_its_times_are_sampled(self):
        self.record_server("--summary", requests="600")
        self.assertEqual(self.stacks("--weight=calls")["serve;handle;check_headers;mix"], 5400)
        self.assertIn("Width is sampled time", self.ctrace("flame").stdout)
        self.assertIn("sampled", self.ctrace("export", "--format=folded").stderr)
        self.assertIn("sampled", self.ctrace("diff", "ctrace.data", "ctrace.data").stdout)
        self.assertIn("sampled", self.page_model()["data"]["measures"][0]["label"])
        for command in ["replay"], ["export"], ["export", "--format=forp"], ["slowest", "handle"]:
            with self.subTest(command):
                self.assertIn("summary", self.ctrace(*command, status=2).stderr)
