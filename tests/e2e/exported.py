"""The programs whose exports are given to other tools."""
import json

# It has two threads, mutual recursion, a callback, two sites of one callee, and a leak.
SHOP = """
    #include <pthread.h>
    #include <stdlib.h>
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa)) static
    static void *volatile block;

    /** @ProfileGroup("money", "maths") @ProfileCaption("#n costs #return") @ProfileHighlight */
    OPAQUE int price(int n) { return 7 * n; }
    OPAQUE void take(void) { block = malloc(100); }
    OPAQUE void give(void) { free(block); }
    OPAQUE int odd(int n);
    OPAQUE int even(int n) { return n ? !odd(n - 1) : 1; }
    OPAQUE int odd(int n) { return n ? !even(n - 1) : 0; }
    OPAQUE int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    OPAQUE void order(void) {
        price(1);
        for (int i = 0; i < 3; i++)
            price(2);
        even(9);
    }
    OPAQUE void *clerk(void *unused) {
        for (int i = 0; i < 20; i++) order();
        return unused;
    }
    int main(void) {
        pthread_t thread;
        int numbers[] = { 3, 1, 2 };
        pthread_create(&thread, 0, clerk, 0);
        clerk(0);
        pthread_join(thread, 0);
        usleep(5000);
        take(), give(), take();
        qsort(numbers, 3, sizeof(int), compare);
    }"""

# For CTRACE_COUNTING=all. `middle` is counted, and once has a timed callee.
COUNTING = """
    #include <unistd.h>
    #define OPAQUE __attribute__((noipa)) static
    static volatile long sink;

    /** @ProfileCaption("#n") */
    OPAQUE void rare(long n) { usleep(2000); }
    OPAQUE void tiny(long n) { sink += n; }
    OPAQUE void middle(long n) {
        tiny(n);
        if (n == 777777) rare(n);
        tiny(n), tiny(n);
    }
    int main(void) { for (long n = 0; n < 1000000; n++) middle(n); }"""

# With an argument, it makes enough calls to fill a small trace.
HOSTILE = r"""
    #include <ctrace.h>
    /** @ProfileCaption("#text") */
    void say(const char *text) {}
    void fill(void) {}
    int main(int count, char **words) {
        { CTRACE_REGION("(1) first"); }
        { CTRACE_REGION("(1)"); }
        { CTRACE_REGION("two\nfn=lines"); }
        { CTRACE_REGION("a::b<\xff>(c)"); }
        say("\x1b[31m\n\xff");
        for (int i = 0; count > 1 && i < 1000000; i++) fill();
    }"""
HOSTILE_NAMES = {"(1) first", "(1)", "two\nfn=lines", "a::b<\ufffd>(c)"}


def line_of(text, source):
    return source[:source.index(text)].count("\n") + 1


def from_mid_nap(case):
    """A --range for a recording of SHOP, which begins while `main` sleeps."""
    events = json.loads(case.ctrace("export").stdout)["traceEvents"]
    nap = next(event for event in events if event["name"] == "usleep")
    return f"--range={int((nap['ts'] + nap['dur'] / 2) * 1000)}ns~"
