"""What the tests of annotations and captions share."""
import json

from harness import PLUGIN, ROOT, Case

LANGUAGES = ("main.c", "main.cc")


class AnnotatedCase(Case):
    def slices(self):
        """Records ./prog, and returns its calls in order, as the timeline has them."""
        self.record()
        events = json.loads(self.ctrace("export").stdout)["traceEvents"]
        return sorted((event for event in events if event["ph"] == "X"),
                      key=lambda event: (event["ts"], -event["dur"]))

    def captions(self):
        return [call["args"]["caption"] for call in self.slices() if "caption" in call["args"]]

    def builds(self, source, *flags, names=LANGUAGES, levels=("-O0", "-O2")):
        """Compiles the source in each way, free of warnings, and yields a description of it."""
        for name in names:
            for level in levels:
                result = self.compile(source, level, "-Wall", "-Wextra", "-fchecking", *flags,
                                      name=name)
                self.assertEqual(result.stderr, "")
                yield f"{name} {level}"

    def assert_captions(self, source, expected, *flags, **ways):
        for way in self.builds(source, *flags, **ways):
            self.assertEqual(self.captions(), expected, way)

    def diagnostics(self, source, *flags, name="main.c", status=0):
        """The compiler's errors and warnings, as "line:column: kind: message"."""
        self.write(name, source)
        result = self.execute("gcc", PLUGIN, f"-I{ROOT}/runtime/include", "-c", name, *flags,
                              env={"LC_ALL": "C"}, status=status)
        return [line.removeprefix(f"{name}:") for line in result.stderr.splitlines()
                if " error: " in line or " warning: " in line]
