"""`ctrace record --lttng`, relays, and what happens when LTTng fails."""
import concurrent.futures
import json
import os
import random
import re
import shutil
import signal
import struct
from pathlib import Path

from harness import BUILD, CTRACE, ROOT, WORKLOADS, arcs_of, calls_of, plugin_args
from lttng_harness import (BABELTRACE, FILTER, OWN_SHM, LttngCase, free_ports, side_by_side,
                           version_of)
from service_harness import SERVICE, descendants, is_running, served, wait_until

load_tests = side_by_side

MODES = ["--lttng=packed", "--lttng=events"]


class Recording(LttngCase):
    def assert_same_as_files(self, modes, *command):
        self.record("-o", "files", *command)
        expected = self.report("files")
        for mode in modes:
            self.assertEqual(self.record(mode, *command).stderr.count("missing"), 0)
            report = self.report()
            self.assertEqual(calls_of(report), calls_of(expected))
            self.assertEqual(arcs_of(report), arcs_of(expected))
            self.assertTrue(report["complete"])
            self.assertGreater(report["utime_ns"] + report["stime_ns"], 0)
            yield mode

    def test_the_server_gives_what_files_give(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        for _ in self.assert_same_as_files(MODES, "./prog", "300"):
            self.assertIn("request 299 from user299", self.replay())
            self.execute("babeltrace2", "--output-format=dummy", "ctrace.data")

    def test_jumps_tail_calls_fibers_and_children_give_what_files_give(self):
        self.compile(r"""
            #include <setjmp.h>
            #include <stdlib.h>
            #include <sys/wait.h>
            #include <ucontext.h>
            #include <unistd.h>
            #define TRACED __attribute__((noipa))
            static jmp_buf top;
            static ucontext_t home, away;
            static char stack[1 << 16];
            TRACED int odd(int n);
            TRACED int even(int n) { return n ? odd(n - 1) : 1; }
            TRACED int odd(int n) { return n ? even(n - 1) : 0; }
            TRACED void dive(int n) { if (!n) longjmp(top, 1); dive(n - 1); even(0); }
            TRACED void yield(void) { swapcontext(&away, &home); even(1); }
            TRACED void fiber(void) { for (;;) yield(); }
            int main(int argc, char **argv)
            {
                if (argc > 1)
                    return !even(4);
                even(1001);
                if (!setjmp(top))
                    dive(30000);
                getcontext(&away);
                away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                makecontext(&away, fiber, 0);
                for (int i = 0; i < 5; i++)
                    swapcontext(&home, &away);
                if (fork() == 0)
                    even(2), execl(argv[0], argv[0], "child", NULL), abort();
                wait(NULL);
            }
        """, "-O2", "-w")
        self.assertEqual(list(self.assert_same_as_files(MODES, "./prog")), MODES)

    def test_cancellation_and_exit_while_threads_send_events(self):
        self.compile("""
            #include <pthread.h>
            #include <stdlib.h>
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            void *spin(void *rounds)
            {
                for (long i = 0; i != (long)rounds; i++)
                    step();
                pause();
                return NULL;
            }
            int main(void)
            {
                pthread_t thread;
                void *result;
                pthread_create(&thread, NULL, spin, (void *)20000);
                pthread_cancel(thread);
                pthread_join(thread, &result);
                pthread_create(&thread, NULL, spin, (void *)-1);
                usleep(2000);
                exit(result != PTHREAD_CANCELED);
            }
        """)
        self.record("--lttng=events", "sh", "-ec", "./prog; ./prog; ./prog")
        self.assertGreaterEqual(calls_of(self.report())["step"], 60000)

    def test_asynchronous_cancellation_cuts_no_event_short(self):
        self.compile(ROOT / "tests/cases/threads/thread_cancel_async/main.c", "-O2",
                     "-DWORKERS=400")
        self.assertEqual(self.record("--lttng=events", "./prog").stdout,
                         "cancelled 400 tidied 400\n")
        report = self.report()
        self.assertTrue(report["complete"])
        self.assertEqual(calls_of(report)["tidy"], 400)

    def test_code_that_cannot_load_the_provider_runs_on_and_is_missed(self):
        case = ROOT / "tests/cases/libraries/dlmopen_namespace"
        self.compile(case / "library.c", "-fPIC", "-shared", "-Wl,--no-as-needed", "-lc",
                     output="library.so")
        self.compile(case / "main.c")
        self.compile("int main(void) {}", "-static", f"-L{BUILD}", "-lctrace", output="static")
        result = self.record("--lttng=events", "./prog")
        self.assertEqual(result.stdout, "total 8\n")
        self.assertIn("a namespace of its own", result.stderr)
        report = self.report()
        self.assertEqual((report["complete"], calls_of(report)["run"]), (False, 1))
        self.assertIn("could not send its events",
                      self.record("--lttng=events", "./static").stderr)

    def test_exit_leaves_what_a_thread_in_the_middle_of_an_event_will_call(self):
        self.compile("int main(void) {}")
        shown = self.execute("gdb", "-batch", "-ex", "catch syscall exit_group", "-ex", "run",
                             "-ex", "print lttng_ust_tracepoint_dlopen.rcu_read_unlock_sym",
                             "./prog", env={"CTRACE_LTTNG": "1"}).stdout
        self.assertIn("<lttng_ust_tp_rcu_read_unlock>", shown)

    def test_memory_and_instructions_travel(self):
        self.compile(WORKLOADS / "server.c", "-O2", *plugin_args("instructions"))

        def measures(report, names=("allocated_bytes", "freed_bytes", "instructions")):
            return {function["name"]: [function[name] for name in names]
                    for function in report["functions"]
                    if function["name"] in ["parse", "open_session", "mix", "query"]}

        self.record("--memory", "-o", "files", "./prog", "50")
        expected = self.report("files")
        self.assertEqual(measures(expected, ["leaked_bytes"])["open_session"], [5 * 256])
        for mode in MODES:
            self.record("--memory", mode, "./prog", "50")
            report = self.report()
            self.assertTrue(report["complete"])
            self.assertEqual(measures(report), measures(expected))
            self.assertEqual(measures(report, ["leaked_bytes"]),
                             measures(expected, ["leaked_bytes"]))
            sunk = self.execute(*BABELTRACE, "ctrace.data", *FILTER,
                                "--component=sink.ctrace.report", "--params=format=json")
            self.assertEqual(measures(json.loads(sunk.stdout)), measures(expected))

    def test_packed_recording_keeps_up_with_two_threads(self):
        self.compile(WORKLOADS / "calls.c", "-O2")
        self.assertIn("30,000,003", self.record("--lttng", "--no-library-calls", "./prog",
                                                "15000000", "2").stderr)
        self.assertEqual(calls_of(self.report())["leaf"], 30000000)


class Housekeeping(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def recording(self, *options, launcher=(CTRACE,)):
        """Returns the service, and the names of the processes of `record` by pid."""
        service = self.start_service(*launcher, "record", *options)
        service.serve(10)
        return service, descendants(service.process.pid)

    def assert_gone(self, processes, folder):
        wait_until(lambda: not any(map(is_running, processes)), f"the end of {processes}")
        self.assertFalse(folder.exists())

    def folder_of(self, processes):
        forwarder, = [pid for pid, name in processes.items() if name == "ctrace-forwarde"]
        folder = Path(Path(f"/proc/{forwarder}/cmdline").read_text().split("\0")[1])
        self.assertTrue(folder.is_dir())
        return folder

    def test_all_is_saved_and_removed_after_ctrl_c_or_a_crash(self):
        for mode in MODES:
            for number in [signal.SIGINT, signal.SIGKILL]:
                trace = f"{mode[8:]}-{number.name}"
                service, processes = self.recording(mode, "-o", trace)
                folder = self.folder_of(processes)
                os.killpg(service.process.pid, number)
                service.finish()
                self.assert_gone(processes, folder)
                self.assertEqual(calls_of(self.report(trace)), served(10, whole=True), trace)
                owners = {path.stat().st_uid for path in (self.dir / trace).rglob("*")}
                self.assertEqual(owners, {os.getuid()})

    def test_an_ordinary_user_beside_a_daemon_of_their_own(self):
        ctrace = self.copy_of_ctrace() / "ctrace"
        self.start_daemon()
        self.session(events="nothing:*")
        before = self.lttng("list").stdout
        bystander = self.start_service()
        for mode in MODES:
            service, _ = self.recording(mode, launcher=[*self.as_user, ctrace])
            bystander.serve(100)
            self.assertEqual(self.lttng("list").stdout, before)
            self.assertEqual(service.finish()[0], 0)
            self.assertEqual(calls_of(self.report()), served(10, whole=True))
        self.assertEqual(self.lttng("list").stdout, before)

    def test_root_beside_the_machines_daemon(self):
        script = f"""
            mount -t tmpfs none /run && mount -t tmpfs none /dev/shm || exit
            lttng-sessiond --no-kernel --quiet --group=root & daemon=$!
            trap 'kill $daemon; wait' EXIT
            until lttng -n create theirs --no-output; do sleep 0.02; done
            lttng list > before
            for mode in packed events; do
                echo 10 | {CTRACE} record --lttng=$mode -o $mode sh -c './prog; lttng list > during'
                cmp before during || exit
            done
            lttng list | cmp before -
        """
        self.execute(*self.namespace("--mount"), "sh", "-c", script, timeout=60)
        for trace in ["packed", "events"]:
            self.assertEqual(calls_of(self.report(trace)), served(10, whole=True))

    def test_root_in_a_sandbox_that_has_no_other_user(self):
        sandbox = [*self.namespace("--map-root-user", "--mount"),
                   "sh", "-c", f'{OWN_SHM} && exec "$@"', "sh"]
        service, _ = self.recording("--lttng", launcher=[*sandbox, CTRACE])
        self.assertEqual(service.finish()[0], 0)
        self.assertEqual(calls_of(self.report()), served(10, whole=True))

    def test_a_child_that_lives_on_is_reported(self):
        os.mkfifo(self.dir / "requests")
        requests = os.open(self.dir / "requests", os.O_RDWR)
        self.addCleanup(os.close, requests)
        for mode in MODES:
            script = "(./prog < requests 2> /dev/null &) | head -1"
            line = self.record(mode, "sh", "-c", script).stderr
            self.assertIn("ran on after", line)
            self.assertEqual(line.count("a child process"), 1)
            self.assertFalse(self.report()["complete"])

    def test_refusals_name_the_cause_and_start_nothing(self):
        program = [shutil.which("touch"), "started"]
        absent = "net://127.0.0.1:{}:{}".format(*free_ports(2))
        for options, env, message in [(["--lttng"], {"PATH": "/nowhere"}, "install lttng-tools"),
                                      ([f"--lttng-url={absent}"], {}, "is lttng-relayd running"),
                                      (["--lttng-url=localhost"], {}, "net://HOST"),
                                      (["--lttng=all"], {}, "packed")]:
            self.assertIn(message, self.record(*options, *program, env=env, status=125).stderr)
        self.assertFalse((self.dir / "started").exists())
        for mode in MODES:
            self.assertIn("no probes", self.record(mode, *program).stderr)

    def survive(self, mode, victim, number):
        name = f"{mode}-{victim}-{number.name}"
        relay, url, _ = self.start_relay(name) if victim == "relay" else (None, None, None)
        service, processes = self.recording(f"--lttng={mode}",
                                            f"--lttng-url={url}" if relay else f"-o{name}")
        folder = self.folder_of(processes)

        def saved():
            output = self.ctrace("report", "--format=json", name, status=None).stdout
            return output and calls_of(json.loads(output)).get("store") == 10

        wait_until(saved, f"the first calls of {name}")
        os.kill(relay.pid if relay else min(pid for pid in processes if victim in processes[pid]),
                number)
        service.serve(1500000 if mode == "packed" else 60000)
        status, stderr = service.finish()
        self.assertEqual(status, 0, name)
        self.assertRegex(stderr, "relay" if relay else "sessiond|consumer", name)
        self.assert_gone(processes, folder)
        report = self.report(name)
        self.assertGreaterEqual(calls_of(report)["store"], 10, name)
        if report["complete"]:
            self.assertEqual(calls_of(report)["store"], 1500010 if mode == "packed" else 60010)

    def test_the_program_and_its_first_calls_survive_frozen_and_killed_daemons(self):
        faults = [("packed", "sessiond", signal.SIGSTOP), ("packed", "sessiond", signal.SIGKILL),
                  ("events", "sessiond", signal.SIGKILL), ("events", "consumerd", signal.SIGSTOP),
                  ("packed", "relay", signal.SIGSTOP), ("events", "relay", signal.SIGKILL)]
        with concurrent.futures.ThreadPoolExecutor(len(faults)) as pool:
            for outcome in [pool.submit(self.survive, *fault) for fault in faults]:
                outcome.result()


class Relays(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)
        _, self.url, self.live_url = self.start_relay()

    def test_two_hosts_stay_apart_in_the_timeline_and_add_up_in_tables(self):
        services = [
            self.start_service(*self.namespace("--uts", "--pid", "--fork", "--mount-proc"),
                               "sh", "-c", f'{OWN_SHM} && hostname {host} && exec "$@"', "sh",
                               CTRACE, "record", mode, f"--lttng-url={self.url}")
            for host, mode in zip(["north", "south"], MODES)]
        for service, requests in zip(services, [20, 300]):
            service.serve(requests)
        self.assertEqual([service.finish()[0] for service in services], [0, 0])
        report = self.report("relay")
        self.assertEqual(calls_of(report), {**served(320), "main": 2, "serve": 2})
        self.assertTrue(report["complete"])
        events = self.timeline("relay")
        names = {event["pid"]: event["args"]["name"] for event in events
                 if event["name"] == "process_name"}
        hosts = [re.search("north|south", names[event["pid"]])[0] for event in events
                 if event["name"] == "handle" and event["ph"] != "E"]
        self.assertEqual((hosts.count("north"), hosts.count("south")), (20, 300))

    def test_a_live_viewer_sees_calls_while_the_program_runs(self):
        for mode in MODES:
            service = self.start_service(CTRACE, "record", mode, f"--lttng-url={self.url}")
            name = service.process.stderr.readline().split("streaming as session ")[1].strip()
            session = f"{self.live_url}/host/{os.uname().nodename}/{name}"
            seen = self.dir / f"seen{mode}"
            self.start("sh", "-c", 'exec "$@" > ' + seen.name, "sh", "stdbuf", "-oL", *BABELTRACE,
                       "--input-format=lttng-live", session, *FILTER)

            def shows_a_call():
                service.serve(1)
                return seen.exists() and 'caption = "request' in seen.read_text()

            wait_until(shows_a_call, f"a live call with {mode}")
            self.assertEqual(service.finish()[0], 0)


class BadTraces(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(WORKLOADS / "calls.c", "-O2")
        self.record("--lttng", "./prog", "1000000")
        self.metadata, = (self.dir / "ctrace.data").rglob("metadata")

    def test_a_cut_stream_gives_its_whole_packets(self):
        stream = max(self.metadata.parent.glob("calls_*"), key=lambda path: path.stat().st_size)
        os.truncate(stream, stream.stat().st_size - 1)
        report = self.report()
        self.assertFalse(report["complete"])
        self.assertGreater(calls_of(report)["leaf"], 100000)

    def test_damage_is_reported_and_never_fatal(self):
        self.record("--lttng", "./prog", "3000")
        files = sorted(path for path in (self.dir / "ctrace.data").rglob("calls_*")
                       if path.stat().st_size)
        chance, incomplete = random.Random(1), 0
        for _ in range(60):
            path = chance.choice(files)
            sound = path.read_bytes()
            at = chance.randrange(min(len(sound) - 8, chance.choice([90, 20000])))
            path.write_bytes(sound[:at] + chance.choice([b"\xff", b"\0"]) * 8 + sound[at + 8:])
            output = self.ctrace("report", "--format=json", status=None, timeout=20)
            self.assertIn(output.returncode, [0, 2], f"{path.name} at {at}: {output.stderr}")
            if output.returncode == 0 and json.loads(output.stdout)["complete"]:
                self.assertEqual(calls_of(json.loads(output.stdout))["leaf"], 3000)
            else:
                incomplete += 1
            path.write_bytes(sound)
        self.assertGreater(incomplete, 0)

    def test_unreadable_metadata_is_explained(self):
        sound = self.metadata.read_bytes()
        # Later versions of LTTng use no packets, and only Babeltrace can tell that it is cut.
        cut = "cannot read" if sound.startswith(b"/*") else "cut short"
        # CTF 2 as plain text, and as one empty packet.
        ctf_2 = [b'\x1e{"type": "preamble", "version": 2}\n',
                 struct.pack("=I20xII3xBB3xI", 0x75d11d57, 44 * 8, 44 * 8, 2, 0, 44 * 8)]
        refusal = "Babeltrace 2.1" if version_of("babeltrace2") < (2, 1) else "cannot read"
        for content, message in [*[(each, refusal) for each in ctf_2], (b"", "lttng stop"),
                                 (sound[:sound.index(b"packet.header")], cut),
                                 (b"/* CTF 1.8 */ nonsense", "cannot read")]:
            self.metadata.write_bytes(content)
            stderr = self.ctrace("report", status=2).stderr
            self.assertIn(message, stderr)
            self.assertEqual(stderr.count("\n"), 1, stderr)
