"""Writes random C++ class hierarchies that count their own calls.

They have multiple and virtual inheritance, covariant results and virtual destructors, so the
compiler makes thunks and every variant of constructors and destructors.
"""
import random

CLASSES = 9
METHODS = ("plain", "tail", "self", "recur")


class Class:
    def __init__(self, number, bases):
        self.name = f"C{number}"
        self.bases = bases  # (class, is_virtual)

    def subobjects(self, path=()):
        """One key for each base-class object in it. A virtual base's does not depend on the way."""
        found = {(*path, self)}
        for base, is_virtual in self.bases:
            found |= base.subobjects(() if is_virtual else (*path, self))
        return found

    def parts(self):
        found = {key[-1] for key in self.subobjects()}
        return sorted(found, key=lambda part: part.name)

    def is_unambiguous(self):
        return len(self.subobjects()) == len(self.parts())


def make_classes(rng):
    classes = []
    while len(classes) < CLASSES:
        bases = rng.sample(classes, min(len(classes) // 2, rng.choice((0, 1, 2, 2, 3))))
        made = Class(len(classes), [(base, rng.random() < 0.4) for base in bases])
        if made.is_unambiguous():
            classes.append(made)
    return classes


def declare(it):
    bases = ", ".join(f"{'virtual ' * is_virtual}{base.name}" for base, is_virtual in it.bases)
    return f"""
        struct {it.name} {': ' * bool(bases)}{bases} {{
            long pad_{it.name};
            {it.name}();
            virtual ~{it.name}();
            virtual void plain();
            virtual int tail(int);
            virtual {it.name} *self(int);
            virtual int recur(int);
        }};
        """


def define(it, rng):
    def counted(member):
        attribute = rng.choice(("", "", "__attribute__((noinline))"))
        return attribute, f'count("{it.name}::{member}");'

    texts = []
    for result, member, rest in (
            ("", f"{it.name}()", ""), ("", f"~{it.name}()", ""),
            ("void", "plain()", f"pad_{it.name}++;"), ("int", "tail(int n)", "return outside(n);"),
            (f"{it.name} *", "self(int n)", "return n ? hide(hide(this)->self(n - 1)) : this;"),
            ("int", "recur(int n)", "return n ? hide(this)->recur(n - 1) + outside(n) : 0;")):
        attribute, counting = counted(member.partition("(")[0])
        texts.append(f"{attribute} {result} {it.name}::{member} {{ {counting} {rest} }}")
    return "\n".join(texts)


def use(it, rng):
    texts = []
    for part in it.parts():
        calls = " ".join(f"p->{method}({'2' * (method != 'plain')});" *
                         rng.randrange(1, 3) for method in METHODS)
        texts.append(f"{{ {part.name} *p = hide<{part.name}>(new {it.name}); {calls} delete p; }}")
    return "\n".join([*texts, f"{{ {it.name} local; hide(&local)->plain(); }}"])


def write_program(seed):
    """Returns the sources by name. The program prints each function's name at each call."""
    rng = random.Random(seed)
    classes = make_classes(rng)
    header = """
        void count(const char *name);
        int outside(int);
        template <class T> __attribute__((always_inline, no_instrument_function)) inline
        T *hide(T *pointer) { asm volatile("" : "+r"(pointer)); return pointer; }
    """ + "".join(map(declare, classes))
    main = "\n".join(use(it, rng) for it in classes)
    return {
        "classes.h": header,
        "classes.cc": '#include "classes.h"\n' + "\n".join(define(it, rng) for it in classes),
        "main.cc": f"""#include <cstdio>
            #include "classes.h"
            void count(const char *name) {{ puts(name); }}
            int outside(int n) {{ return n; }}
            int main() {{ {main} }}""",
    }
