"""Threads have their names however their process ends, and while it runs."""
import re

from harness import CTRACE
from lttng_harness import LttngCase

PROGRAM = r"""
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/prctl.h>
    #include <unistd.h>
    static sem_t up;
    __attribute__((noipa)) void name_self(const char *name) { prctl(PR_SET_NAME, name); }
    __attribute__((noipa, no_instrument_function)) void name_unseen(const char *name)
    {
        prctl(PR_SET_NAME, name);
    }
    static void *idle(void *how)
    {
        if (how == (void *)1) pthread_setname_np(pthread_self(), "itself");
        if (how == (void *)2) name_self("by-prctl");
        if (how == (void *)3) name_unseen("unseen");
        sem_post(&up);
        for (;;) pause();
    }
    int main(void)
    {
        pthread_t threads[4];
        for (long i = 0; i < 4; i++) {
            pthread_create(&threads[i], NULL, idle, (void *)i);
            sem_wait(&up);
        }
        pthread_setname_np(threads[0], "by-main");
        puts("ready");
        fflush(stdout);
        getchar();
        return raise(SIGKILL);
    }
"""


class ThreadNames(LttngCase):
    def names(self, trace):
        return {event["args"]["name"] for event in self.timeline(trace)
                if event["name"] == "thread_name"}

    def test_in_a_snapshot_and_after_a_kill(self):
        for level in "-O0", "-O2":
            with self.subTest(level):
                self.compile(PROGRAM, level)
                service = self.start_service(CTRACE, "record")
                self.ctrace("snapshot", "-o", f"copy{level}")
                service.finish()
                self.assertEqual(self.names(f"copy{level}"),
                                 {"prog", "itself", "by-prctl", "by-main", "unseen"})
                self.assertLessEqual({"prog", "itself", "by-prctl", "by-main"},
                                     self.names("ctrace.data"))

    def test_through_lttng(self):
        self.compile(PROGRAM, "-O2")
        for option in "--lttng", "--lttng=events":
            self.record(option, "./prog", status=137)
            self.assertLessEqual({"itself", "by-prctl", "by-main"}, self.names("ctrace.data"))
            self.assertTrue(self.report()["complete"])

    def test_a_name_for_each_task_does_not_fill_the_trace(self):
        self.compile("""
            #include <sys/prctl.h>
            int main(void)
            {
                for (int i = 0; i < 10000; i++)
                    prctl(PR_SET_NAME, i % 2 ? "odd" : "even");
                return prctl(PR_SET_NAME, "last");
            }
        """)
        self.record()
        status, = self.dir.glob("ctrace.data/*/.status")
        self.assertLess(status.stat().st_size, 4096)
        self.assertTrue(re.search(r" last \(pid", self.ctrace("report", "--by=thread").stdout))
