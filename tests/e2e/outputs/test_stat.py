"""ctrace stat, on real recordings. Its arithmetic has worked values in the unit tests."""
import json
import subprocess

from harness import CTRACE, ROOT, Case, plugin_args

COUNTED = "-O2", "-fno-tree-vectorize", *plugin_args("instructions")


class StatTest(Case):
    def stat(self, *arguments):
        return json.loads(self.ctrace("stat", "--format=json", *arguments).stdout)

    def test_the_audio_example(self):
        self.compile(ROOT / "examples" / "audio_filter.c", *COUNTED)
        self.record()
        sizing = "--inside", "filter_block", "--core", "cortex-m4", "--budget"
        second, block = self.stat(*sizing, "1s"), self.stat(*sizing, "5ms")
        self.assertTrue(15 < second["instructions"] / (48000 * 2 * 10) < 60)
        self.assertAlmostEqual(second["required_mhz"], second["instructions"] / 1.25e6, 4)
        self.assertAlmostEqual(block["heaviest_call_required_mhz"], second["required_mhz"], 3)
        whole = self.stat()
        self.assertLessEqual({"cpu_percent", "cpi", "page_faults", "context_switches"}, set(whole))
        self.assertAlmostEqual(whole["required_mhz"], whole["mips"] / 1.5, 3)
        self.assertIn("Dhrystone", self.ctrace("stat").stdout)
        self.record("--summary", "./prog")
        self.assertEqual(self.stat(*sizing, "1s")["instructions"], second["instructions"])

    def test_hardware_counters(self):
        self.compile(ROOT / "examples" / "audio_filter.c", *COUNTED)
        self.record()
        stat = self.stat()
        if "hardware_instructions" not in stat:
            self.skipTest(stat["missing"]["hardware_instructions"])
        self.assertGreater(stat["hardware_instructions"], stat["instructions"] * 0.9)

    def test_a_snapshot_of_a_service(self):
        self.compile("""
            #include <stdio.h>
            #include <time.h>
            __attribute__((noipa)) int step(int n) { return n * 3; }
            int main(void)
            {
                while (clock() < CLOCKS_PER_SEC / 5)
                    for (int i = 0; i < 1000; i++)
                        step(i);
                puts("ready");
                fflush(stdout);
                getchar();
            }
        """, *COUNTED)
        with subprocess.Popen([CTRACE, "record", "--last", "64K", "./prog"], cwd=self.dir,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as service:
            service.stdout.readline()
            self.ctrace("snapshot", "-o", "copy")
        stat = self.stat("copy")
        self.assertAlmostEqual(stat["utime_ns"] + stat["stime_ns"], 200e6, delta=40e6)
        self.assertLess(stat["work_ns"], stat["wall_ns"] / 2)
        self.assertGreater(stat["mips"], 0)

    def test_a_filtered_recording_does_not_pass_for_the_whole_run(self):
        self.compile("void work(void) {} int main(void) { work(); }")
        self.record("--inside=work", "./prog")
        self.assertEqual(self.stat()["scope"], "calls")
        self.record()
        self.assertEqual(self.stat()["scope"], "run")
        self.assertIn("change no total", self.stat("--not-inside=work")["warnings"][0])

    def test_cores_and_bad_options(self):
        cores = {core["name"]: core["k"] for core in self.stat("--core", "list")["cores"]}
        self.assertEqual((len(cores), cores["Cortex-M0+"], cores["SC300"]), (36, 0.95, 1.25))
        for arguments, words in [(["--core", "cortex-m44"], "did you mean M4?"),
                                 (["--k", "0"], "DMIPS"), (["--k", "nan"], "DMIPS"),
                                 (["--budget", "0"], "more than 0"),
                                 (["--k", "2", "--core", "A53"], "give one")]:
            self.assertIn(words, self.ctrace("stat", *arguments, status=2).stderr)
