"""What a collection covers from ctrace_start() to its end, whatever the program does meanwhile."""
from api_harness import ApiCase, tree


class Lifetime(ApiCase):
    def test_starts_and_ends_at_any_depth_and_again(self):
        source = r"""
            CALLED void leaf(void) { __asm__(""); }
            CALLED void begin(void) { assert(ctrace_start(CTRACE_FLAG_ALL) == 0); leaf(); }
            CALLED void outer_begin(void) { begin(); leaf(); }
            CALLED void end(void) { leaf(); assert(ctrace_end() == 0); leaf(); }
            CALLED void outer_end(void) { end(); leaf(); }
            int main(void)
            {
                for (int i = 0; i < 3; i++) {
                    outer_begin();
                    outer_end();
                    ctrace_json(stdout);
                    putchar('\f');
                }
            }
        """
        for level in ("-O0", "-O2"):
            self.build(source, level)
            dumps = self.dumps("./prog")
            self.assertEqual([tree(dump) for dump in dumps],
                             [["leaf", "leaf", "outer_end", " end", "  leaf"]] * 3)
            self.assertEqual([(entry["parent"], "unfinished" in entry)
                              for entry in dumps[2]["stack"][1:]],
                             [(0, False), (0, False), (0, True), (3, True), (4, False)])

    def test_nothing_lingers_from_an_earlier_collection(self):
        self.build(r"""
            void *block;
            volatile int rounds = 2;
            CALLED void take(void) { block = malloc(20); }
            CALLED void give(void) { free(block); }
            CALLED void stop(void) { ctrace_end(); }
            int main(void)
            {
                for (int i = 0; i < rounds; i++) {
                    take();
                    ctrace_start(CTRACE_FLAG_ALL);
                    give();
                    take();
                    stop();
                    give();
                    ctrace_json(stdout);
                    putchar('\f');
                }
            }
        """)
        self.assertEqual([[(entry["function"], entry["lineno"], entry["bytes"])
                           for entry in dump["stack"][1:]] for dump in self.dumps("./prog")],
                         [[("give", 11, 0), ("take", 12, 20), ("stop", 13, 0)]] * 2)

    def test_a_small_stack_is_enough(self):
        self.build("""
            CALLED void visit(void) { CTRACE_INSPECT("stream", stdin); }
            static void *run(void *unused)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                visit();
                assert(!ctrace_json(stdout) && !ctrace_print(fopen("tree", "w")));
                assert(!ctrace_trace_event_json("t.json") && ctrace_dump());
                return unused;
            }
            int main(void)
            {
                pthread_t thread;
                pthread_attr_t attributes;
                pthread_attr_init(&attributes);
                assert(pthread_attr_setstacksize(&attributes, 32 << 10) == 0);
                return pthread_create(&thread, &attributes, run, 0) || pthread_join(thread, 0);
            }
        """)
        self.assertEqual(tree(self.dump()), ["visit"])

    def test_misuse_returns_errors(self):
        self.write("old.json", "old")
        self.build(r"""
            #include <signal.h>
            #include <sys/resource.h>
            static ssize_t call_again(void *result, const char *bytes, size_t size)
            {
                *(int *)result = ctrace_start(0) + !bytes;
                return size;
            }
            int main(void)
            {
                int inner = 0;
                assert(ctrace_end() == -EALREADY);
                assert(!ctrace_dump() && errno == ENODATA);
                assert(ctrace_print(stdout) == -ENODATA && ctrace_json(stdout) == -ENODATA);
                assert(ctrace_start(0x80) == -EINVAL);
                assert(ctrace_set_limit(1) == -EINVAL && ctrace_set_limit(-1) == -EINVAL);
                errno = EDOM;
                assert(ctrace_start(CTRACE_FLAG_ALL) == 0);
                assert(ctrace_start(CTRACE_FLAG_ALL) == -EALREADY);
                assert(ctrace_print(NULL) == -EINVAL && ctrace_json(NULL) == -EINVAL);
                assert(ctrace_trace_event_json(NULL) == -EINVAL);
                assert(ctrace_end() == 0 && ctrace_end() == -EALREADY);
                assert(ctrace_trace_event_json("no/such/folder") == -ENOENT);
                assert(ctrace_trace_event_json(".") == -EISDIR);
                assert(errno == EDOM);
                assert(ctrace_json(fopen("/dev/full", "w")) == -ENOSPC);
                assert(ctrace_print(fopen("/dev/full", "w")) == -ENOSPC);
                assert(ctrace_json(fopen("old.json", "r")) == -EBADF);
                assert(ctrace_json(fopencookie(&inner, "w", (cookie_io_functions_t){
                    .write = call_again })) == 0 && inner == -EDEADLK);
                signal(SIGXFSZ, SIG_IGN);
                setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 10, 10 });
                assert(ctrace_trace_event_json("old.json") == -EFBIG);
                ctrace_profile_free(NULL);
                setrlimit(RLIMIT_AS, &(struct rlimit){ 1 << 30, 1 << 30 });
                assert(ctrace_set_limit(2ul << 30) == 0 && ctrace_start(0) == -ENOMEM);
                return ctrace_json(stdout);
            }
        """)
        self.assertIn("no calls were seen", self.dump()["warnings"][0])
        self.assertEqual([path.read_text() for path in self.dir.glob("old.json*")], ["old"])

    def test_a_library_that_is_loaded_late_collects_the_program_s_calls(self):
        self.build("""
            void collect(void (*work)(void))
            {
                ctrace_start(CTRACE_FLAG_TIME);
                work();
                ctrace_json(stdout);
            }
        """, "-shared", "-fPIC", output="collector.so")
        self.compile("""
            #include <dlfcn.h>
            static void early(void) {}
            int main(void)
            {
                void *library = dlopen("./collector.so", RTLD_NOW);
                ((void (*)(void (*)(void)))dlsym(library, "collect"))(early);
                return 0;
            }
        """)
        self.assertEqual([entry["function"] for entry in self.dump()["stack"]], ["{main}", "early"])

    def test_a_child_collects_its_own_calls(self):
        self.build(r"""
            #include <sys/syscall.h>
            CALLED void before(void) { __asm__(""); }
            CALLED void in_child(void) { __asm__(""); }
            CALLED void split(bool raw)
            {
                if (raw ? syscall(SYS_fork) : fork()) {
                    wait(NULL);
                    return;
                }
                in_child();
                assert(ctrace_end() == 0);
                ctrace_json(stdout);
                putchar('\f');
                exit(0);
            }
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                before();
                split(false);
                split(true);
                ctrace_json(stdout);
                putchar('\f');
            }
        """)
        child, raw_child, parent = self.dumps("./prog")
        self.assertEqual((tree(child), "complete" in child), (["in_child"], False))
        self.assertEqual((tree(raw_child), raw_child["complete"]), ([], False))
        self.assertEqual(tree(parent), ["before", "split", "split"])

    def test_libraries_come_and_go(self):
        for name in ("one", "two"):
            self.build(f"""
                CTRACE_CAPTION("{name} #n") CTRACE_ALIAS("{name}") void run(int n)
                {{ struct {{ int {name}; }} s = {{ n }}; CTRACE_INSPECT("{name}", s); }}
            """, "-shared", "-fPIC", output=f"{name}.so", libraries=())
        self.build(r"""
            #include <dlfcn.h>
            int main(void)
            {
                ctrace_start(CTRACE_FLAG_ALL);
                for (int i = 0; i < 3; i++) {
                    void *library = dlopen(i % 2 ? "./two.so" : "./one.so", RTLD_NOW);
                    ((void (*)(int))dlsym(library, "run"))(i);
                    dlclose(library);
                }
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        self.assertEqual([(entry["function"], entry["caption"]) for entry in dump["stack"][1:]],
                         [("one", "one 0"), ("two", "two 1"), ("one", "one 2")])
        self.assertEqual(dump["inspect"]["two"]["properties"],
                         {"two": dict(type="int", value="1")})

    def test_jumps_tail_loops_and_fibers(self):
        self.build(r"""
            #include <setjmp.h>
            #include <ucontext.h>
            static jmp_buf back;
            static ucontext_t home, away;
            static char stack[1 << 16];
            CALLED void leaf(void) { __asm__(""); }
            CALLED void jump(void) { longjmp(back, 1); }
            CALLED void pong(int n);
            CALLED void ping(int n) { if (n) pong(n - 1); }
            CALLED void pong(int n) { ping(n); }
            CALLED void step(void) { swapcontext(&away, &home); leaf(); __asm__(""); }
            CALLED void fiber(void) { for (;;) step(); }
            int main(void)
            {
                getcontext(&away);
                away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
                makecontext(&away, fiber, 0);
                swapcontext(&home, &away);
                ctrace_start(CTRACE_FLAG_ALL);
                if (!setjmp(back))
                    jump();
                ping(1);
                swapcontext(&home, &away);
                swapcontext(&home, &away);
                return ctrace_json(stdout);
            }
        """)
        dump = self.dump()
        self.assertEqual(tree(dump), ["jump", "ping", " pong", "  ping", "leaf", "step",
                                      "step", " leaf", "step"])
        self.assertTrue(dump["stack"][1]["inferred_end"])
        self.assertEqual([at for at, entry in enumerate(dump["stack"]) if "resumed" in entry], [7])
