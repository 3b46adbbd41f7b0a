"""The page's views of sums, in browsers."""
import json
import os

from browsing import BROWSER, MARKUP, PageCase
from harness import NO_LIBRARY_CALLS


class BrowserViews(PageCase):
    def test_views(self):
        slow = json.loads(self.ctrace("slowest", "serve", "shop", "--format=json").stdout)
        call = next(each for each in slow["slowest"] if MARKUP in each["caption"])
        self.ctrace("html", "shop", f"--range={call['begin_ns'] + 1000000}ns~1000s",
                    "-o", "range.html")
        self.make_comparison()
        self.make_counted_page()
        self.ctrace("html", "counted", "--max-calls=20", "-o", "estimated.html")
        self.compile("""
            /** @ProfileGroup("deep") */
            void f(int n) { if (n) f(n - 1); }
            int main(void) { f(500); }
        """)
        self.record()
        self.ctrace("html", "-o", "deep.html")
        self.compile(BROWSER / "debug_build.cc")
        self.record("-o", "debug", "--every-call", "./prog")
        self.ctrace("html", "debug", "-o", "debug.html")
        self.record("-o", "summary", "--summary", "./prog")
        self.ctrace("html", "summary", "-o", "summary.html")
        self.compile("""
            #include <pthread.h>
            #include <semaphore.h>
            #include <time.h>
            sem_t never;
            void *linger(void *unused) { sem_wait(&never); return unused; }
            int main(void) {
                pthread_t thread;
                pthread_create(&thread, 0, linger, 0);
                while (clock() < CLOCKS_PER_SEC / 2)
                    for (volatile int i = 0; i < 1000000; i++) {}
            }
        """)
        self.record()
        self.ctrace("html", "-o", "idle.html")
        self.compile(BROWSER / "scene.c", "-O2")
        self.record(status=134)
        self.ctrace("html", "-o", "scene.html")
        self.make_gappy_page()
        self.make_preempted_page()
        self.browse("views.test.js")

    def make_gappy_page(self):
        """Two processes, a pause, calls that no sample finds, and source that has changed."""
        self.compile("""
            #include <ctrace.h>
            #include <sys/wait.h>
            #include <unistd.h>
            void one(void) {}
            void two(void) {}
            static inline __attribute__((always_inline)) void both(void) { one(); two(); }
            int main(void)
            {
                for (int i = 0; i < 3; i++) both();
                if (!fork()) return usleep(1000);
                wait(NULL);
                CTRACE_PAUSE();
                usleep(300000);
                CTRACE_RESUME();
                one();
            }
        """)
        self.record(env={"CTRACE_COUNTING": "all"})
        self.write("main.c", (self.dir / "main.c").read_text() + "/* changed */\n")
        self.ctrace("html", "--source", "-o", "gappy.html")

    def make_preempted_page(self):
        """One call of step() gives its only processor to a busy thread."""
        self.compile("""
            #include <pthread.h>
            #include <sched.h>
            #include <time.h>
            #include <unistd.h>
            static volatile int is_busy;
            void *spin(void *p) { while (clock() < CLOCKS_PER_SEC / 5); is_busy = 0; return p; }
            void step(void) { while (is_busy) sched_yield(); }
            int main(void) {
                pthread_t thread;
                for (int i = 0; i < 50; i++) step();
                is_busy = 1, pthread_create(&thread, 0, spin, 0), step(), usleep(50000);
            }
        """, NO_LIBRARY_CALLS)
        self.record("--cpu", "taskset", "-c", min(os.sched_getaffinity(0)), "./prog")
        self.ctrace("html", "-o", "preempted.html")

    def make_comparison(self):
        """Each side has one trace three times, so that there is no noise to hide a change."""
        self.compile("""
            #include <unistd.h>
            /** @ProfileAlias("rest%s") */
            void rest(int slow) { if (slow) usleep(200000); }
            int main(int n, char **v) { rest(n > 1); }
        """ % MARKUP)
        old, new = (f"{side}<img id=injected src=x>" for side in ("old", "new"))
        self.record("-o", old, "./prog")
        self.record("-o", new, "./prog", "slow")
        olds, news = ([side, f"{side}2", f"{side}3"] for side in (old, new))
        for side in olds, news:
            for copy in side[1:]:
                self.execute("cp", "-r", side[0], copy)
        arguments = ["--no-library-calls", *olds, "--vs", *news]
        self.ctrace("html", "-o", "comparison.html", *arguments)
        self.ctrace("diff", "--format=json", "-o", "comparison.json", *arguments)
