"""What differs between versions of LTTng and Babeltrace. See scripts/check-lttng-versions."""
import json
import os
import time

from harness import CTRACE, calls_of
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side, version_of
from service_harness import SERVICE, served

load_tests = side_by_side

MODES = ["--lttng=packed", "--lttng=events"]
CTF_2 = {"LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT": "ctf-2"}


class Versions(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def needs_ctf_2(self):
        if version_of("lttng") < (2, 15):
            self.skipTest("needs LTTng 2.15")

    def serve(self, requests, *launcher, idle_seconds=0, env=None):
        service = self.start_service(*launcher, env=env)
        time.sleep(idle_seconds)
        service.serve(requests)
        status, stderr = service.finish()
        self.assertEqual(status, 0, stderr)

    def first_bytes(self, trace):
        """Of the trace's metadata files. Those of CTF 2 begin with a record separator."""
        return {path.read_bytes()[:1] for path in (self.dir / trace).rglob("metadata")}

    def assert_read_by_all(self, trace, requests):
        outputs = [self.ctrace("report", "--format=json", trace)]
        outputs += [self.execute(*BABELTRACE, trace, *graph, "--component=sink.ctrace.report",
                                 "--params=format=json") for graph in [[], FILTER]]
        for output in outputs:
            report = json.loads(output.stdout)
            calls = {name: calls_of(report).get(name) for name in served(0, whole=True)}
            self.assertEqual((calls, report["complete"], output.stderr),
                             (served(requests, whole=True), True, ""))

    def test_record_writes_what_every_babeltrace_reads(self):
        for mode in MODES:
            # Long enough for LTTng's timer to find the buffers empty.
            self.serve(10, CTRACE, "record", mode, idle_seconds=0.5)
            self.assertNotIn(b"\x1e", self.first_bytes("ctrace.data"))
            self.assertEqual(list(self.dir.rglob("*.idx")), [])
            self.assert_read_by_all("ctrace.data", 10)

    def test_record_ignores_the_users_own_daemon_settings(self):
        theirs = self.dir / "theirs"
        theirs.mkdir()
        theirs.chmod(0o777)
        env = dict.fromkeys(["LTTNG_RUNDIR", "LTTNG_UST_CTL_PATH", "LTTNG_UST_APP_PATH"],
                            str(theirs))
        for mode in MODES:
            self.serve(10, CTRACE, "record", mode, env={**env, "LTTNG_UST_ALLOW_BLOCKING": "1"})
            self.assertEqual(calls_of(self.report()), served(10, whole=True))
            self.assertEqual(list(theirs.iterdir()), [])

    def test_a_program_finds_the_session_that_its_lttng_would(self):
        moved = self.dir / "moved"
        moved.mkdir()
        moved.chmod(0o777)
        # LTTng 2.13 ignores both variables.
        self.start_daemon(env={"LTTNG_UST_CTL_PATH": str(moved)})
        self.session()
        env = {"LTTNG_UST_APP_PATH": f"{moved}:/unused"}
        if version_of("lttng") >= (2, 14):
            env["LTTNG_HOME"] = str(moved)
        self.serve(10, env=env)
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), served(10, whole=True))

    def test_asking_a_daemon_with_triggers_fills_no_log(self):
        daemon = self.start_daemon(is_quiet=False)
        self.lttng("add-trigger", "--condition=event-rule-matches", "--type=user",
                   "--name=other:*", "--filter=size > 1", "--capture=size", "--action=notify")
        self.session(start=False)
        self.serve(5)
        self.lttng("start")
        self.serve(10)
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), served(10, whole=True))
        daemon.terminate()
        self.assertNotIn("ctrace-query", daemon.communicate(timeout=20)[1])

    def test_ctf_2_from_record_and_through_a_relay(self):
        self.needs_ctf_2()
        for mode in MODES:
            _, url, _ = self.start_relay(f"relay{mode}")
            for trace, option in [("local", "-olocal"), (f"relay{mode}", f"--lttng-url={url}")]:
                self.serve(10, CTRACE, "record", mode, option, env=CTF_2)
                self.assertEqual(self.first_bytes(trace), {b"\x1e"})
                self.assert_read_by_all(trace, 10)

    def test_a_cut_stream_of_ctf_2_gives_its_whole_packets(self):
        self.needs_ctf_2()
        self.serve(5000, CTRACE, "record", "--lttng=events", env=CTF_2)
        self.assertEqual(self.first_bytes("ctrace.data"), {b"\x1e"})
        stream = max(self.dir.rglob("calls_*"), key=lambda path: path.stat().st_size)
        os.truncate(stream, stream.stat().st_size - 1)
        report = self.report()
        self.assertFalse(report["complete"])
        self.assertIn("cut short", " ".join(report["warnings"]))
        self.assertGreater(calls_of(report)["handle"], 500)

    def test_a_copy_that_babeltrace_wrote_is_not_taken_for_damage(self):
        self.serve(10, CTRACE, "record", "--lttng")
        formats = [("", b"/")]
        if version_of("babeltrace2") >= (2, 1):
            formats = [(',ctf-version="1"', b"/"), (',ctf-version="2"', b"\x1e")]
        for number, (parameter, first_byte) in enumerate(formats):
            copy = f"copy{number}"
            self.execute("babeltrace2", "ctrace.data", "--component=sink.ctf.fs",
                         f'--params=path="{copy}"{parameter}')
            self.assertEqual(self.first_bytes(copy), {first_byte})
            self.assert_read_by_all(copy, 10)
