"""slowest: kinds of calls, preemption, the suggested export, and the list of functions."""
import json
import shlex

from harness import Case

# `store` waits once for a thread that makes very many calls. The main thread idles in `turn`.
SERVER = r"""
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>
#define CALLED __attribute__((noipa))
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static sem_t has_table;
CALLED void merge_row(void) {}
CALLED void compact(void) { for (int i = 0; i < 100000; i++) merge_row(); usleep(300000); }
CALLED void *background(void *unused) {
    pthread_mutex_lock(&table);
    sem_post(&has_table);
    compact();
    pthread_mutex_unlock(&table);
    return unused;
}
CALLED void store(void) { pthread_mutex_lock(&table); pthread_mutex_unlock(&table); }
CALLED void scan(void) { usleep(30000); }
/** @ProfileCaption("#id #verb key:#id") */
CALLED void serve(const char *verb, int id) { if (*verb == 'k') scan(); else store(); }
CALLED void read_request(const char *verb, int id) { serve(verb, id); }
CALLED void turn(int ms) { poll(0, 0, ms); }
int main(void) {
    pthread_t thread;
    sem_init(&has_table, 0, 0);
    for (int id = 0; id < 100; id++) {
        turn(id == 50 ? 100 : 0);
        read_request(id % 20 ? "set" : "keys", id);
    }
    pthread_create(&thread, 0, background, 0);
    sem_wait(&has_table);
    read_request("set", 100);
    pthread_join(thread, 0);
}
"""

# Two busy threads share one CPU, so each is preempted in a trivial function.
CROWDED = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#define CALLED __attribute__((noipa))
static volatile int is_done;
CALLED void mix(void) { for (volatile int i = 0; i < 2000; i++); }
CALLED void handle(void) { mix(); }
static void *spin(void *unused) { while (!is_done); return unused; }
int main(void) {
    cpu_set_t one;
    pthread_t thread;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_create(&thread, 0, spin, 0);
    for (int i = 0; i < 200000; i++) handle(); /* dozens of time slices, on a fast CPU too */
    is_done = 1;
    pthread_join(thread, 0);
}
"""


class Slowest(Case):
    shows_library_calls = True

    def json_of(self, *arguments):
        return json.loads(self.ctrace("slowest", *arguments, "--format=json").stdout)

    def test_the_printed_commands_lead_to_the_thread_at_fault(self):
        self.compile(SERVER, "-O2", "-pthread")
        self.record("--every-call", "-o", "my trace", "./prog")
        listed = self.json_of("my trace")["functions"]
        self.assertEqual((listed[0]["name"], listed[0]["caption"]), ("serve", "100 set key:100"))
        self.assertFalse({"turn", "poll", "main", "read_request", "store"} &
                         {each["name"] for each in listed})
        self.assertIn("$ ctrace slowest serve 'my trace'\n",
                      self.ctrace("slowest", "my trace").stdout)

        calls = self.json_of(*shlex.split(listed[0]["command"])[2:])["slowest"]
        self.assertEqual([calls[0]["compared_with"][key] for key in ("kind", "calls")], ["set", 96])
        self.assertIn("in store > pthread_mutex_lock: waiting",
                      self.ctrace("slowest", "serve", "my trace").stdout)
        keys = [call for call in calls if "keys" in call["caption"]][-1]
        self.assertEqual((keys["usual"], keys["compared_with"]["calls"]), (True, 5))
        self.assertEqual([each["function"] for each in keys["findings"]], ["scan", "usleep"])

        self.ctrace(*shlex.split(calls[0]["export"])[1:])
        timeline = self.dir / "call.json"
        threads = {each["name"]: each["tid"]
                   for each in json.loads(timeline.read_text())["traceEvents"]}
        self.assertEqual(threads["serve"], calls[0]["tid"])
        self.assertNotEqual(threads["compact"], calls[0]["tid"])
        self.assertLess(timeline.stat().st_size, 2e6)

    def test_a_word_is_a_function_before_it_is_a_trace(self):
        self.compile(SERVER, "-O2", "-pthread")
        self.record("--keep-slow=serve:20ms", "-o", "scan", "./prog")
        self.assertEqual(self.json_of("scan")["functions"][0]["name"], "serve")
        (self.dir / "ctrace.data").symlink_to("scan")
        (self.dir / "serve").symlink_to("scan")
        (self.dir / "run").symlink_to("scan")
        self.assertEqual(self.json_of("serve")["calls"], 101)
        self.assertEqual(self.json_of("run")["functions"][0]["command"], "ctrace slowest serve run")

    def test_preemption_is_blamed_on_no_callee(self):
        self.compile(CROWDED, "-O2", "-pthread")
        for options, reason, line in (
                (["--cpu"], "preempted", r"\+\S+ ms preempted: the thread waited for a CPU"),
                ([], "gaps", r"\+~\S+ ms in (a gap|\d+ gaps), perhaps preempted")):
            with self.subTest(options):
                self.record(*options, "./prog")
                reasons = [[each["reason"] for each in call["findings"]]
                           for call in self.json_of("handle", "--top=5")["slowest"]]
                # A virtual machine can stop a thread without the kernel's knowledge.
                self.assertGreaterEqual(reasons.count([reason]), 3, reasons)
                text = self.ctrace("slowest", "handle").stdout
                self.assertRegex(text, line)
                self.assertEqual("record --cpu" in text, not options)
