"""`ctrace locks`, and what `slowest` says of waits."""
import json

from calls_seen import bare
from harness import ROOT, WORKLOADS, Case, plugin_args
from lttng_harness import BABELTRACE, FILTER

WAITS = ROOT / "tests/programs/waits.cc"
# By name: the kind, the waiter, the holder or waker, and its turn.
EXPECTED = {
    "posix_mutex": ("mutex", "hold", "hold", 0),
    "c11_mutex": ("mutex", "hold", "hold", 1),
    "server.table": ("rwlock", "take", "hold", 2),
    "Store::wrapped": ("mutex", "hold", "hold", 3),
    "Store::index": ("rwlock", "take", "hold", 4),
    "stripes[]": ("mutex", "hold", "hold", 5),
    "posix_condition": ("condition", "await", "wake", 0),
    "posix_semaphore": ("semaphore", "await", "wake", 1),
    "Store::filled": ("condition", "await", "wake", 2),
    "Store::tickets": ("semaphore", "await", "wake", 3),
}

CHAIN = """
    #include <pthread.h>
    #include <semaphore.h>
    #include <unistd.h>

    static pthread_mutex_t journal = PTHREAD_MUTEX_INITIALIZER;
    static sem_t flushed, holding;

    /** @ProfileCaption("#name") */
    __attribute__((noipa)) void flush(const char *name) { usleep(60000); sem_post(&flushed); }
    static void *flusher(void *unused) { flush("<b>\\033[31m"); return unused; }

    /** @ProfileCaption("record #id") */
    __attribute__((noipa)) void append(int id)
    {
        pthread_mutex_lock(&journal);
        if (id == 1000) {
            pthread_t thread;
            pthread_create(&thread, NULL, flusher, NULL);
            sem_post(&holding);
            usleep(10000);
            sem_wait(&flushed);
        }
        pthread_mutex_unlock(&journal);
    }
    static void *leader(void *unused) { append(1000); return unused; }
    __attribute__((noipa)) void handle(int id) { append(id); getpid(); }
    int main(void)
    {
        pthread_t thread;
        for (int id = 0; id < 50; id++)
            handle(id);
        pthread_create(&thread, NULL, leader, NULL);
        sem_wait(&holding);
        handle(50);
        return pthread_join(thread, NULL);
    }
"""


class Locks(Case):
    shows_library_calls = True

    def locks(self, *arguments):
        listed = json.loads(self.ctrace("locks", "--format=json", *arguments).stdout)["locks"]
        return {lock["name"]: lock for lock in listed}

    def assert_every_kind(self):
        found = {}
        for name, lock in self.locks().items():
            wait = lock["longest"][0]
            self.assertEqual((lock["waits"], lock["wait_ns"]), (1, lock["max_wait_ns"]), name)
            self.assertTrue(wait["waiter"]["file"].endswith("waits.cc"), wait)
            self.assertNotEqual(wait["waiter"]["tid"], wait["holder"]["tid"])
            found[name] = (lock["kind"], bare(wait["waiter"]["function"]),
                           bare(wait["holder"]["function"]), int(wait["holder"]["caption"][5:]))
        self.assertEqual(found, EXPECTED)

    def test_every_kind_has_its_name_and_holder(self):
        for flags in ["-O0"], ["-O2"], ["-O2", *plugin_args("before-inlining")]:
            self.compile(WAITS, "-std=c++20", *flags)
            for counting in "", "all":
                with self.subTest(flags=flags, counting=counting):
                    self.record(env={"CTRACE_COUNTING": counting})
                    self.assert_every_kind()

    def test_waits_go_through_lttng(self):
        self.compile(CHAIN, "-O2")
        for mode in "--lttng=packed", "--lttng=events":
            with self.subTest(mode):
                self.record(mode, "./prog")
                self.assertEqual(self.locks()["journal"]["longest"][0]["holder"]["caption"],
                                 "record 1000")
                events = self.execute(*BABELTRACE, "ctrace.data", *FILTER).stdout
                self.assertIn('text = "waits for journal"', events)
                self.assertRegex(events, 'function = "usleep".*is_library = 1')

    def test_the_server_is_held_up_by_its_bulk_requests(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record()
        database = self.locks()["database"]
        self.assertIn("rows for bulk", database["longest"][0]["holder"]["caption"])
        self.assertEqual([site["function"] for site in database["sites"]], ["query"])

    def test_slowest_follows_a_chain_of_waits(self):
        self.compile(CHAIN, "-O2")
        for options in [], ["--keep-slow=handle:30ms"], ["--min-duration=5ms"]:
            with self.subTest(options):
                self.record(*options, "./prog")
                self.assertRegex(
                    self.ctrace("slowest", "handle", "--top=1").stdout,
                    r'waited \S+ ms for journal, held by thread (\d+) in append "record 1000".*\n'
                    r' +thread \1 had waited \S+ ms for flushed, woken by thread \d+ in flush '
                    r'"<b>\\(x1b|e|033|u001b)')
        wait = json.loads(self.ctrace("slowest", "handle", "--format=json").stdout
                          )["slowest"][0]["locks"][0]
        self.assertEqual((wait["name"], wait["cause"]["holder"]["function"]), ("journal", "flush"))

    def test_filters_choose_the_waits_but_not_the_holders(self):
        self.compile(CHAIN, "-O2")
        self.record()
        locks = self.locks("--inside=handle")
        self.assertEqual(list(locks), ["journal"])
        self.assertEqual(locks["journal"]["longest"][0]["holder"]["callers"], ["leader"])
        self.assertEqual(self.locks("--depth=1"), {})
        self.assertRegex(self.replay("--min-duration=5ms"), "mutex_lock.*\n +-- waits for journal")
        self.assertNotIn("pthread_mutex_unlock", self.replay("--min-duration=5ms"))
        timeline = json.loads(self.ctrace("export").stdout)["traceEvents"]
        self.assertIn("waits for journal", [event["name"] for event in timeline])

    def test_a_call_that_stands_for_two_takes_neither_name_for_sure(self):
        self.compile("""
            #include <pthread.h>
            #include <unistd.h>
            pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
            __attribute__((noipa)) void *either(void *which)
            {
                if (which)
                    pthread_mutex_lock(&left);
                else
                    pthread_mutex_lock(&right);
                return NULL;
            }
            #define CONTEND(mutex, which) \\
                pthread_mutex_lock(&mutex); \\
                pthread_create(&thread, NULL, either, which); \\
                while (mutex.__data.__lock < 2) \\
                    usleep(1000); \\
                pthread_mutex_unlock(&mutex); \\
                pthread_join(thread, NULL)
            int main(void) { pthread_t thread; CONTEND(left, ""); CONTEND(right, NULL); }
        """, "-Os")
        code = self.execute("objdump", "--disassemble=either", "prog").stdout
        self.assertEqual(code.count("pthread_mutex_lock>"), 1, "GCC has not merged the calls")
        self.record()
        self.assertEqual({name: lock["waits"] for name, lock in self.locks().items()},
                         {"left": 1, "right": 1})

    def test_locks_that_look_alike_stay_apart(self):
        self.compile(ROOT / "tests/programs/alike_waits.cc", "-O2")
        self.record()
        locks = self.locks()
        self.assertEqual(set(locks), {"net::mutex", "disk::mutex", "Log::mutex", "Cache::mutex",
                                      "table", "nested", "changed", "own"})
        holders = {name: lock["longest"][0]["holder"] for name, lock in locks.items()}
        self.assertEqual((holders["table"]["function"], locks["table"]["waits"]),
                         ("long_reader", 1))
        self.assertEqual((holders["nested"]["function"], holders["nested"]["caption"]),
                         ("outer", "gives …"))
        self.assertRegex(self.ctrace("locks", "--idle").stdout,
                         r"in patient.*\n +perhaps timed out, or ran late; the last signal came")
        stuck = locks["own"]["longest"][0]
        self.assertEqual(stuck["holder"]["tid"], stuck["waiter"]["tid"])

    def test_a_waiter_that_does_not_run_is_not_blamed_on_a_holder(self):
        """A signal's handler keeps the waiter from taking the lock while it is free."""
        self.compile("""
            #include <pthread.h>
            #include <signal.h>
            #include <unistd.h>
            static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
            static _Atomic int stage;
            static void stay(int number) { for (stage = 1; stage < 2;) continue; }
            static void *take(void *unused) { pthread_mutex_lock(&turn); return unused; }
            int main(void)
            {
                pthread_t waiter;
                signal(SIGUSR1, stay);
                pthread_mutex_lock(&turn);
                pthread_create(&waiter, NULL, take, NULL);
                while (turn.__data.__lock < 2)
                    usleep(100);
                for (pthread_kill(waiter, SIGUSR1); !stage;)
                    usleep(100);
                for (int i = 0; i < 30; i++)
                    pthread_mutex_unlock(&turn), pthread_mutex_lock(&turn);
                pthread_mutex_unlock(&turn);
                stage = 2;
                pthread_join(waiter, NULL);
            }
        """, "-O2")
        self.record(timeout=60)
        self.assertEqual(self.locks()["turn"]["longest"][0]["releases"], 31)
        self.assertIn("released 31 times meanwhile", self.ctrace("locks").stdout)

    def test_threads_that_come_at_once(self):
        """Both find the lock free, and then spend microseconds in the hook of a new site."""
        self.compile("""
            #include <pthread.h>
            #include <unistd.h>
            static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
            static _Atomic int arrived;
            static void *take(void *round)
            {
                for (arrived++; arrived < 2 * (long)round;)
                    continue;
                pthread_mutex_lock(&turn);
                while (turn.__data.__lock < 2 && arrived == 2 * (long)round)
                    usleep(100);
                arrived += arrived == 2 * (long)round ? 1000 : -1000;
                pthread_mutex_unlock(&turn);
                return NULL;
            }
            int main(void)
            {
                for (long round = 1; round <= 20; round++) {
                    pthread_t threads[2];
                    for (int i = 0; i < 2; i++)
                        pthread_create(&threads[i], NULL, take, (void *)round);
                    for (int i = 0; i < 2; i++)
                        pthread_join(threads[i], NULL);
                }
            }
        """, "-O2")
        self.record(timeout=60)
        self.assertGreaterEqual(self.locks()["turn"]["waits"], 16)

    def test_a_deadlock_names_the_owner(self):
        self.compile("""
            #include <pthread.h>
            #include <stdio.h>
            #include <unistd.h>
            static pthread_mutex_t stuck = PTHREAD_MUTEX_INITIALIZER;
            static void *victim(void *unused) { pthread_mutex_lock(&stuck); return unused; }
            int main(void)
            {
                pthread_t thread;
                pthread_mutex_lock(&stuck);
                pthread_create(&thread, NULL, victim, NULL);
                while (stuck.__data.__lock < 2)
                    usleep(1000);
                printf("%d", getpid());
            }
        """)
        owner = int(self.record().stdout)
        wait = self.locks()["stuck"]["longest"][0]
        self.assertEqual((wait["unfinished"], wait["holder"]["tid"]), (True, owner))

    def test_a_trace_that_cannot_tell_says_so(self):
        self.compile(CHAIN, "-O2")
        for option, cause in ("--no-library-calls", "no library calls"), ("--summary", "summary"):
            self.record(option, "./prog")
            self.assertIn(cause, self.ctrace("locks", status=2).stderr)
