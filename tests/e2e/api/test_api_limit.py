"""What counts against ctrace_set_limit(), and what a profile holds once it is full."""
import json

from api_harness import ApiCase, parse, tree


class Limit(ApiCase):
    def test_past_its_limit_the_profile_is_incomplete(self):
        self.build(r"""
            #include <sys/resource.h>
            CALLED void leaf(void) { __asm__(""); }
            CALLED void loop(int n) { while (n--) leaf(); CTRACE_INSPECT("n", n); }
            int main(void)
            {
                struct rusage before, after;
                ctrace_set_limit(64 << 10);
                ctrace_start(CTRACE_FLAG_ALL);
                getrusage(RUSAGE_SELF, &before);
                loop(200000);
                getrusage(RUSAGE_SELF, &after);
                assert(after.ru_maxrss - before.ru_maxrss < 2048);
                assert(!ctrace_dump()->complete && ctrace_dump()->warnings[0]);
                ctrace_print(stderr);
                ctrace_trace_event_json("t.json");
                ctrace_json(stdout);
                putchar('\f');
                ctrace_start(CTRACE_FLAG_ALL);
                loop(1);
                ctrace_json(stdout);
                putchar('\f');
            }
        """)
        result = self.execute("./prog")
        full, small = map(parse, result.stdout.split("\f")[:2])
        self.assertIs(full["complete"], False)
        self.assertIn("64.0 KiB", full["warnings"][0])
        self.assertTrue(full["stack"][1]["unfinished"])
        self.assertIn(len(full["stack"]), range(750, 820))
        self.assertIn("incomplete", result.stderr)
        self.assertIs(json.loads((self.dir / "t.json").read_text())["otherData"]["complete"], False)
        self.assertEqual((tree(small), "complete" in small), (["loop", " leaf"], False))

    def test_a_full_profile_ends_for_all_threads_at_once(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            CALLED void leaf(void) { __asm__(""); }
            CALLED void loop(int n) { while (n--) leaf(); __asm__(""); }
            static void *quiet(void *unused)
            {
                loop(3);
                pthread_barrier_wait(&barrier);
                pthread_barrier_wait(&barrier);
                loop(5);
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                pthread_barrier_init(&barrier, NULL, 2);
                ctrace_set_limit(64 << 10);
                ctrace_start(CTRACE_FLAG_TIME);
                pthread_create(&thread, NULL, quiet, NULL);
                pthread_barrier_wait(&barrier);
                loop(100000);
                pthread_barrier_wait(&barrier);
                pthread_join(thread, NULL);
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        tid, = [entry["tid"] for entry in dump["stack"] if entry["function"] == "quiet"]
        self.assertEqual([(entry["function"], "unfinished" in entry)
                          for entry in dump["stack"] if entry.get("tid") == tid],
                         [("quiet", True), ("loop", False), *[("leaf", False)] * 3])
        self.assertIs(dump["complete"], False)

    def test_the_limit_counts_resumed_calls_but_no_unwanted_caption(self):
        self.build(r"""
            #include <ucontext.h>
            static ucontext_t home, away;
            static char stack[1 << 16], text[200];
            CTRACE_CAPTION("#words") void say(const char *words) { __asm__("" ::"r"(words)); }
            CALLED void deep(int n) { if (n) deep(n - 1); else while (!swapcontext(&away, &home)); }
            CALLED void fiber(void) { deep(20); }
            int main(void)
            {
                memset(text, 'x', sizeof text - 1);
                ctrace_set_limit(1 << 20);
                ctrace_start(CTRACE_FLAG_TIME);
                for (int i = 0; i < 10000; i++)
                    say(text);
                assert(ctrace_dump()->complete && ctrace_dump()->count == 10001);

                getcontext(&away);
                away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                makecontext(&away, fiber, 0);
                ctrace_start(CTRACE_FLAG_TIME);
                for (int i = 0; i < 5000; i++)
                    swapcontext(&home, &away);
                assert(!ctrace_dump()->complete && ctrace_dump()->count < (1 << 20) / 80 + 100);
            }
        """, "-O0")
        self.execute("./prog")
