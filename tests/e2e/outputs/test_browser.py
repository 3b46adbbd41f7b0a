"""Makes flame graphs and exported timelines, and has tests/browser open them in browsers."""
from browsing import BROWSER, BrowserCase
from harness import ROOT, WORKLOADS


class Browser(BrowserCase):
    def setUp(self):
        super().setUp()
        self.compile(BROWSER / "scene.c", "-O2")
        self.record(status=134)

    def test_driver(self):
        self.browse("driver.test.js")

    def test_flame_graphs(self):
        self.ctrace("flame", "-o", "scene.svg")
        self.ctrace("flame", "--weight=calls", "--inverted", "-o", "calls.svg")
        self.ctrace("export", "--format=folded", "-o", "scene.folded")
        for trace, flag in ("old", "-DFAST"), ("new", "-DSLOW"):
            self.compile(WORKLOADS / "server.c", "-O2", flag)
            self.record("-o", trace, "./prog", "300")
        self.ctrace("diff", "old", "new", "--inside", "render", "-o", "diff.svg")
        self.compile("void dropped(void) {} int main(int n, char **v) { if (n > 1) dropped(); }")
        self.record("-o", "with", "./prog", "x")
        self.record("-o", "without", "./prog")
        self.ctrace("diff", "with", "without", "--weight=calls", "-o", "gone.svg")
        self.compile("void f(int n) { if (n) f(n - 1); } int main(void) { f(300); }")
        self.record()
        self.ctrace("flame", "--weight=calls", "-o", "tall.svg")
        self.compile(BROWSER / "long_names.cc")
        self.record()
        self.ctrace("flame", "--weight=calls", "-o", "long_names.svg")
        self.compile(BROWSER / "debug_build.cc")
        self.record("--every-call", "./prog")
        self.ctrace("flame", "--weight=calls", "--names=full", "-o", "debug.svg")
        self.ctrace("export", "--format=folded", "--weight=calls", "-o", "debug.folded")
        self.browse("flame.test.js")

    def test_timeline_viewers(self):
        self.ctrace("export", "-o", "scene.json")
        self.ctrace("export", "-o", "scene.json.gz")
        self.ctrace("export", "--format=forp", "-o", "scene.forp")
        self.compile(ROOT / "tests/programs/pipeline.c", "-O2")
        self.record()
        self.ctrace("export", "-o", "pipeline.json")
        self.browse("viewers.test.js", browsers=["chromium"])
