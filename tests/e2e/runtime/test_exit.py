"""Calls that are made while the process exits, after their module's destructors."""
from calls_seen import marks_of, stacks_of
from harness import Case


class AfterDestructors(Case):
    def test_tail_calls_still_nest(self):
        self.compile("""
            int outer(void);
            __attribute__((destructor)) static void last(void) { outer(); outer(); }
        """, "-shared", "-fPIC", name="late.c", output="late.so", probes=False)
        self.compile("""
            __attribute__((noipa)) int inner(void) { return 1; }
            __attribute__((noipa)) int outer(void) { return inner(); }
            int main(void) { return 0; }
        """, "-O2", "-rdynamic")
        self.record("env", "LD_PRELOAD=./late.so", "./prog")
        self.assertEqual(stacks_of(self), {"main": 1, "outer": 2, "outer;inner": 2})
        self.assertEqual(marks_of(self), {})
