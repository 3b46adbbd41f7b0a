"""The correction hides no stall, and takes no more out than the probes can have cost."""
import json
import re

from harness import Case

# While hold() has the lock, the recorder waits for the writer to read the thread's new name.
STALLED = """
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <semaphore.h>
    #include <sys/prctl.h>
    #include <unistd.h>
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static sem_t ready, taken;
    __attribute__((noipa)) void hold(void) { prctl(PR_SET_NAME, "holder"); }
    __attribute__((noipa)) void enter(void) { pthread_mutex_lock(&lock); }
    static void *waiter(void *unused)
    {
        sem_post(&ready);
        sem_wait(&taken);
        enter();
        return unused;
    }
    int main(void)
    {
        pthread_t thread;
        pthread_mutex_lock(&lock);
        pthread_create(&thread, NULL, waiter, NULL);
        sem_wait(&ready);
        sem_post(&taken);
        usleep(20000);
        hold();
        pthread_mutex_unlock(&lock);
        return pthread_join(thread, NULL);
    }
"""
FORKING = """
    #include <sys/wait.h>
    #include <unistd.h>
    __attribute__((noipa)) void handle(int id)
    {
        if (id == 1 && !fork()) {
            usleep(1000000);
            handle(2);
            _exit(0);
        }
    }
    int main(void) { handle(0); handle(1); return wait(NULL) < 0; }
"""


class Arithmetic(Case):
    def json_of(self, *arguments):
        return json.loads(self.ctrace(*arguments, "--format=json").stdout)

    def test_a_stall_in_a_probe_is_shown(self):
        self.compile(STALLED)
        self.record("strace", "-o/dev/null", "-e", "inject=futex:delay_exit=200ms", "./prog")
        call, = self.json_of("slowest", "hold")["slowest"]
        self.assertGreater(call["paused_ns"], 200e6)
        self.assertGreaterEqual(call["elapsed_ns"], call["total_ns"] + call["paused_ns"])
        self.assertRegex(self.ctrace("slowest", "hold").stdout,
                         r"\(\S+ m?s elapsed\)  hold\n(.*\n)*? +the recorder paused for \d")
        self.assertRegex(self.ctrace("slowest", "enter").stdout,
                         rf"meanwhile the recorder paused for .* thread {call['tid']}, in \w+")
        for options in [], ["--min-duration=150ms"]:
            self.assertRegex(self.ctrace("replay", "--inside=hold", *options).stdout,
                             r"hold .*\n(.*\n)*?.*-- recorder paused for (\d{3} m|\S+ )s")
        events = json.loads(self.ctrace("export", "--inside=hold").stdout)["traceEvents"]
        self.assertGreater(max(event.get("args", {}).get("paused_ns", 0) for event in events), 2e8)
        self.assertLess(self.report()["probe_ns"], 100e6)

    def test_the_time_of_reading_a_caption_is_the_recorders(self):
        self.compile("""
            /** @ProfileCaption("#name") */
            void greet(const char *name) {}
            int main(void) { for (int i = 0; i < 5000; i++) greet("a name of some length"); }""")
        self.record()
        printed = self.execute("babeltrace2", "ctrace.data").stdout
        events = re.findall(r"\) (?:\S+ )?(\w+): ", printed)
        # The slow paths pause after the caption.
        around = [events[at - 2:at + 2] for at, name in enumerate(events) if name == "caption"]
        self.assertEqual(len(around), 5000)
        self.assertEqual([names for names in around if "pause" not in names], [])

    def test_a_function_that_costs_less_than_counting_it_is_uncertain(self):
        self.compile("""
            __attribute__((noipa)) void tiny(void) {}
            int main(void) { for (int i = 0; i < 200000000; i++) tiny(); }""", "-O2")
        self.record()
        row, = (row for row in self.report()["functions"] if row["name"] == "tiny")
        self.assertTrue(row.get("uncertain") or row["self_ns"] > 2 * row["calls"], row)

    def test_a_line_says_when_the_kernel_has_the_time(self):
        self.compile("""
            #include <fcntl.h>
            #include <unistd.h>
            static char bytes[1 << 20];
            int main(void)
            {
                for (int i = 0, fd = open("/dev/urandom", O_RDONLY); i < 100; i++)
                    read(fd, bytes, sizeof bytes);
            }""")
        self.record()
        self.assertIn("System calls and page faults took", self.ctrace("report", "-bp").stdout)

    def test_the_probes_cost_less_than_the_processor_time(self):
        self.compile("""
            #include <pthread.h>
            /** @ProfileCaption("#key") */
            __attribute__((noipa)) void get(const char *key) {}
            static void *run(void *p) { for (int i = 0; i < 30000; i++) get("key"); return p; }
            int main(void)
            {
                pthread_t threads[4];
                for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, run, NULL);
                for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
                return 0;
            }
        """)
        self.record("taskset", "-c", "0", "./prog")
        report = self.report()
        self.assertLessEqual(report["probe_ns"], report["utime_ns"] + report["stime_ns"])

    def test_work_time_includes_a_sleep_beside_busy_threads(self):
        self.compile("""
            #include <pthread.h>
            #include <unistd.h>
            __attribute__((noipa)) void tiny(void) {}
            static void *run(void *p) { for (int i = 0; i < 3000000; i++) tiny(); return p; }
            int main(void)
            {
                pthread_t thread;
                pthread_create(&thread, NULL, run, NULL);
                usleep(500000);
                return pthread_join(thread, NULL);
            }
        """)
        for options in [], ["--summary"]:
            self.record(*options, "./prog")
            self.assertGreater(self.json_of("stat")["work_ns"], 495e6)

    def test_a_forked_child_is_no_slow_call(self):
        self.compile(FORKING)
        for options in [], ["--last=1M"], ["--lttng"], ["--lttng=events"]:
            with self.subTest(options):
                self.record(*options, "./prog")
                slowest = self.json_of("slowest", "handle")
                self.assertEqual((slowest["calls"], slowest["pieces"]), (3, 0))
                self.assertLess(slowest["max_ns"], 1e9)
                self.assertEqual(sum(call["name"] == "handle" and call["canBeSlow"]
                                     for track in self.page_model()["tracks"]
                                     for call in track["calls"]), 3)
