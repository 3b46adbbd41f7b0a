"""Collections while other threads begin, run and end."""
import json

from api_harness import ApiCase, tree


class Threads(ApiCase):
    def test_threads_come_in_the_order_of_their_first_calls(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            static void meet(void) { pthread_barrier_wait(&barrier); }
            static void *a(void *unused) { meet(); meet(); return unused; }
            static void *b(void *unused) { meet(); pause(); return unused; }
            static void *c(void *unused) { return unused; }
            int main(void)
            {
                pthread_t first, other;
                pthread_barrier_init(&barrier, NULL, 2);
                ctrace_start(CTRACE_FLAG_TIME);
                pthread_create(&first, NULL, a, NULL);
                meet();
                pthread_create(&other, NULL, b, NULL);
                pthread_join(first, NULL);
                usleep(10000);
                pthread_create(&other, NULL, c, NULL);
                pthread_join(other, NULL);
                return ctrace_json(stdout);
            }
        """)
        self.assertEqual(tree(self.dump()), ["a", "b", "c"])

    def test_a_busy_thread_is_whole_wherever_the_collection_ends(self):
        self.build(r"""
            CALLED void leaf(void) { __asm__(""); }
            static void *spin(void *unused) { for (;;) leaf(); return unused; }
            int main(void)
            {
                pthread_t thread;
                pthread_create(&thread, NULL, spin, NULL);
                for (int i = 0; i < 300; i++) {
                    ctrace_start(CTRACE_FLAG_TIME);
                    usleep(1000 + i * 5);
                    struct ctrace_profile *p = ctrace_dump();
                    assert(p && p->stack[0].usec < 60e6);
                    assert(p->complete || strstr(p->warnings[0], "filled"));
                    ctrace_profile_free(p);
                }
            }
        """)
        self.execute("./prog")

    def test_all_threads_old_and_new(self):
        self.build(r"""
            static pthread_barrier_t barrier;
            CALLED void leaf(void) { __asm__(""); }
            CALLED void work(void) { for (int i = 0; i < 500; i++) leaf(); }
            static void *old(void *name)
            {
                pthread_setname_np(pthread_self(), name);
                pthread_barrier_wait(&barrier);
                pthread_barrier_wait(&barrier);
                work();
                return NULL;
            }
            static void *young(void *name)
            {
                pthread_setname_np(pthread_self(), name);
                work();
                return NULL;
            }
            int main(void)
            {
                pthread_t threads[4];
                pthread_barrier_init(&barrier, NULL, 2);
                pthread_create(&threads[0], NULL, old, "old");
                pthread_barrier_wait(&barrier);
                ctrace_start(CTRACE_FLAG_ALL);
                pthread_barrier_wait(&barrier);
                for (int i = 1; i < 4; i++)
                    pthread_create(&threads[i], NULL, young, "young");
                for (int i = 0; i < 4; i++)
                    pthread_join(threads[i], NULL);
                return ctrace_json(stdout) || ctrace_trace_event_json("t.json");
            }
        """)
        stack = self.dump()["stack"]
        threads = {}
        for entry in stack[1:]:
            threads.setdefault(entry["tid"], []).append(
                f"{stack[entry['parent']]['function']}>{entry['function']}")
        leaves = ["work>leaf"] * 500
        self.assertEqual(sorted(threads.values()),
                         [["{main}>work", *leaves]] + [["{main}>young", "young>work", *leaves]] * 3)
        names = [event["args"]["name"]
                 for event in json.loads((self.dir / "t.json").read_text())["traceEvents"]
                 if event["name"] == "thread_name" and event["tid"] in threads]
        self.assertEqual(sorted(names), ["old", "young", "young", "young"])

    def test_ends_and_forks_while_threads_and_signals_run(self):
        self.build(r"""
            #include <signal.h>
            #include <sys/time.h>
            CTRACE_CAPTION("#n") CALLED void leaf(int n) { CTRACE_INSPECT("n", n); }
            CALLED void branch(void) { void *volatile p = malloc(8); leaf(7); free(p); }
            static void handler(int signal) { leaf(7 + !signal); }
            static void *spin(void *unused) { for (;;) branch(); return unused; }
            static size_t check(void)
            {
                struct ctrace_profile *p = ctrace_dump();
                size_t count = p ? p->count : 0;
                for (size_t i = 1; i < count; i++) {
                    struct ctrace_entry *e = &p->stack[i], *parent = &p->stack[e->parent];
                    assert(e->level == parent->level + 1 && e->usec <= parent->usec);
                    assert(strcmp(e->function, "leaf") || !strcmp(e->caption, "7"));
                }
                ctrace_profile_free(p);
                return count;
            }
            static void *forker(void *unused)
            {
                for (int i = 0, status; i < 30; i++) {
                    if (!fork()) {
                        check();
                        assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                        branch();
                        _exit(ctrace_end() || check() != 3);
                    }
                    assert(wait(&status) > 0 && status == 0);
                }
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                size_t calls = 0;
                signal(SIGPROF, handler);
                setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
                ctrace_set_limit(256 << 10);
                for (int i = 0; i < 2; i++)
                    pthread_create(&thread, NULL, spin, NULL);
                pthread_create(&thread, NULL, forker, NULL);
                while (calls < 20000 || pthread_tryjoin_np(thread, NULL)) {
                    assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                    usleep(100);
                    calls += check() - 1;
                }
            }
        """)
        self.execute("./prog", timeout=120)
