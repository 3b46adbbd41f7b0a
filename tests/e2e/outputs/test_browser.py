"""Makes flame graphs, pages and timelines, and has tests/browser open them in browsers."""
from harness import ROOT, WORKLOADS, Case

BROWSER = ROOT / "tests" / "browser"


class Browser(Case):
    def setUp(self):
        super().setUp()
        self.assertTrue((BROWSER / "node_modules").is_dir(), "run scripts/install-node-tools")
        self.compile(BROWSER / "scene.c", "-O2")
        self.record(status=134)

    def browse(self, script, browsers=("chromium", "firefox")):
        for browser in browsers:
            with self.subTest(browser=browser):
                env = {"CTRACE_OUTPUTS": str(self.dir), "CTRACE_BROWSER": browser}
                result = self.execute("node", "--test-reporter=spec", BROWSER / script,
                                      status=None, env=env)
                self.assertEqual(result.returncode, 0, result.stdout[-6000:] + result.stderr)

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
        self.browse("flame.test.js")

    def test_page(self):
        self.ctrace("html", "-o", "scene.html")
        self.compile("""
            /** @ProfileGroup("deep") */
            void f(int n) { if (n) f(n - 1); }
            int main(void) { f(500); }
        """)
        self.record()
        self.ctrace("html", "-o", "deep.html")
        self.compile("""
            void leaf(void) {}
            void step(void) { leaf(); }
            void kept(void) { for (int i = 0; i < 2000000; i++) step(); }
            int main(void) { for (int i = 0; i < 2000000; i++) step(); kept(); }
        """)
        self.record()
        self.ctrace("html", "--inside=kept", "-o", "counted.html")
        self.browse("page.test.js")

    def test_timeline_viewers(self):
        self.ctrace("export", "-o", "scene.json")
        self.ctrace("export", "-o", "scene.json.gz")
        self.ctrace("export", "--format=forp", "-o", "scene.forp")
        self.compile(ROOT / "tests/programs/pipeline.c", "-O2")
        self.record()
        self.ctrace("export", "-o", "pipeline.json")
        self.browse("viewers.test.js", browsers=["chromium"])
