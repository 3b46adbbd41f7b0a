"""Runs the scripts of tests/browser on the files that a test has made."""
from harness import CTRACE, ROOT, Case

BROWSER = ROOT / "tests" / "browser"
MARKUP = "</script><img id=injected src=x>"


class BrowserCase(Case):
    def setUp(self):
        super().setUp()
        self.assertTrue((BROWSER / "node_modules").is_dir(), "run scripts/install-node-tools")

    def browse(self, script, browsers=("chromium", "firefox")):
        for browser in browsers:
            with self.subTest(browser=browser):
                env = {"CTRACE": str(CTRACE), "CTRACE_OUTPUTS": str(self.dir),
                       "CTRACE_BROWSER": browser}
                result = self.execute("node", "--test-reporter=spec", BROWSER / script,
                                      status=None, env=env)
                self.assertEqual(result.returncode, 0, result.stdout[-6000:] + result.stderr)


class PageCase(BrowserCase):
    """Begins with the trace "shop" and its page, shop.html."""
    shows_library_calls = True

    def setUp(self):
        super().setUp()
        self.compile_shop()
        self.record("-o", "shop", "--every-call", "--cpu", "--memory", "./prog")
        self.ctrace("html", "shop", "--source", f"--title=</title>{MARKUP}", "-o", "shop.html")

    def compile_shop(self):
        self.compile(self.write(f"shop{MARKUP}.c", (BROWSER / "shop.c").read_text()), "-O2")
        program = self.dir / "prog"
        program.write_bytes(program.read_bytes().replace(b"till_with_room_for_markup_in_its_name",
                                                         f"till {MARKUP}".encode()))

    def make_counted_page(self):
        self.compile("""
            void leaf(void) {}
            void step(void) { leaf(); }
            void kept(void) { for (int i = 0; i < 20000000; i++) step(); }
            int main(void) { for (int i = 0; i < 2000000; i++) step(); kept(); }
        """)
        self.record("-o", "counted", "./prog")
        self.ctrace("html", "counted", "--inside=kept", "-o", "counted.html")
