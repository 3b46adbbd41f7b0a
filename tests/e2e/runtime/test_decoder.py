"""Holds our decoder equal to babeltrace2's reading of the same recorded files."""
import collections
import re
import unittest

from harness import BUILD, ROOT, WORKLOADS, Case

EVENT = re.compile(r"\[(\d+)\.(\d+)\] (\w+): \{[^}]*stream = (\d+)[^}]*\}(.*)")
FIELD = re.compile(r'(\w+) = (?:"((?:[^"\\]|\\.)*)"|(\d+))')
CONTINUES_CALLER = 1

# Both readers round, and babeltrace2 converts ticks through a double.
TOLERANCE_NS = 20

EVERY_RECORD = """
    #include <pthread.h>
    #include <setjmp.h>
    #include <signal.h>
    #include <sys/wait.h>
    #include <ucontext.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa))
    static jmp_buf back;
    static ucontext_t home, fiber;
    static char fiber_stack[1 << 16];
    static volatile int sink;
    OPAQUE void leaf(void) { sink++; }
    /** @ProfileCaption("#1 of #2") */
    OPAQUE void captioned(int n, const char *text) { sink += n + *text; }
    OPAQUE void jump(void) { longjmp(back, 1); }
    OPAQUE int odd(int n);
    OPAQUE int even(int n) { return n ? odd(n - 1) : 1; }
    OPAQUE int odd(int n) { return n ? even(n - 1) : 0; }
    OPAQUE void yield(void) { swapcontext(&fiber, &home); sink++; }
    OPAQUE void in_fiber(void) { yield(); sink++; }
    OPAQUE void *worker(void *unused) { leaf(); pthread_exit(unused); }
    int main(int argc, char **argv) {
        pthread_t thread;
        for (int i = 0; i < 30000; i++) leaf();
        usleep(2000);
        captioned(42, "text");
        if (!setjmp(back)) jump();
        sink += even(9);
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = sizeof fiber_stack};
        fiber.uc_link = &home;
        makecontext(&fiber, in_fiber, 0);
        for (int i = 0; i < 2; i++) { swapcontext(&home, &fiber); leaf(); }
        for (int i = 0; i < 3; i++) {
            pthread_create(&thread, 0, worker, 0);
            pthread_join(thread, 0);
        }
        if (!fork()) { leaf(); _exit(0); }
        wait(0);
        if (argc > 1) raise(SIGKILL);
    }
"""


class Stream:
    """Turns babeltrace2's events into print_calls' lines, as docs/trace-format.md says."""

    def __init__(self, threads):
        self.threads, self.functions, self.sites, self.stack = threads, {}, {}, []
        self.lines = None

    def take(self, time, kind, text):
        fields = {name: int(number) if number else string
                  for name, string, number in FIELD.findall(text)}
        if kind == "function":
            self.functions[fields["id"]] = fields["name"]
        elif kind == "site":
            self.sites[fields["id"]] = (self.functions[fields["function"]], str(fields["line"]),
                                        fields["flags"])
        elif kind == "thread":
            self.lines = self.threads[str(fields["tid"])]
        elif kind == "caption":
            self.lines[-1] += re.findall(r"\] = (\d+)", text)
        elif "site" in fields:
            self.enter(time, kind.removeprefix("wide_"), *self.sites[fields["site"]])
        elif kind in ("exit", "inferred_exit", "suspend"):
            self.leave(time, kind)
        elif kind == "thread_end":
            while self.stack:
                self.leave(time, "inferred_exit")

    def enter(self, time, kind, name, line, flags):
        calls = [call for call in self.stack if call]
        is_part = flags & CONTINUES_CALLER and calls and calls[-1][0] == name
        if not is_part:
            self.lines.append([time, str(len(calls)), kind, name, line])
        if kind != "reentry":
            self.stack.append(None if is_part else (name, line))

    def leave(self, time, kind):
        call = self.stack.pop()
        if call:
            self.lines.append([time, str(sum(map(bool, self.stack))), kind, *call])


class Decoder(Case):
    def by_babeltrace(self):
        threads = collections.defaultdict(list)
        streams = collections.defaultdict(lambda: Stream(threads))
        text = self.execute("babeltrace2", "--clock-seconds", "--no-delta", "ctrace.data").stdout
        for line in text.splitlines():
            seconds, fraction, kind, stream, fields = EVENT.search(line).groups()
            streams[stream].take(int(seconds + fraction), kind, fields)
        return {tid: lines for tid, lines in threads.items() if lines}

    def by_decoder(self):
        flags = self.execute("pkg-config", "--cflags", "--libs", "glib-2.0", "babeltrace2",
                             "zlib").stdout
        self.compile(ROOT / "tests/e2e/runtime/print_calls.c", f"-I{ROOT}", f"-L{BUILD}/converters",
                     f"-L{BUILD}/common", "-lconverters", "-lmodel", "-lio", "-lcommon", "-lm",
                     *flags.split(),
                     output="print_calls", probes=False)
        threads = collections.defaultdict(list)
        for line in self.execute("./print_calls", "ctrace.data").stdout.splitlines():
            time, tid, *rest = line.split("\t")
            threads[tid].append([int(time), *rest])
        return threads

    def compare(self):
        """Returns the kinds of line that there were."""
        ours, theirs = self.by_decoder(), self.by_babeltrace()
        self.assertEqual({tid: len(lines) for tid, lines in ours.items()},
                         {tid: len(lines) for tid, lines in theirs.items()})
        for tid, lines in ours.items():
            for our, their in zip(lines, theirs[tid]):
                self.assertEqual(our[1:], their[1:])
                self.assertAlmostEqual(our[0], their[0], delta=TOLERANCE_NS)
        return {line[2] for lines in ours.values() for line in lines}

    def test_every_kind_of_record(self):
        self.compile(EVERY_RECORD, "-O2")
        for arguments, status in (([], 0), (["killed"], 137)):
            with self.subTest(arguments):
                self.record("./prog", *arguments, status=status)
                self.assertEqual(self.compare(), {"entry", "exit", "reentry", "resume", "suspend",
                                                  "inferred_exit"})

    def test_server(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("./prog", "300")
        self.assertLessEqual({"entry", "exit"}, self.compare())


if __name__ == "__main__":
    unittest.main()
