"""Runs the commands of the manual's pages that have no test of their own, and follows its links."""
import os
import re
import shutil

from harness import BUILD, ROOT, WORKLOADS, Case
from surroundings import needs_perf_events

PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]}
MAN_PAGES = {path.name: path for path in ROOT.glob("man/*.1.scd")}
RUN_ELSEWHERE = {"tutorial.md", "building.md", "lttng.md", "installing.md"}
# The project's scripts, and what needs a container or a service that runs on.
NOT_RUN = re.compile(r"scripts/|record -p |ctrace (pause|resume)|docker")

SET_UP = """
    gcc -O2 $(ctrace flags) -fplugin-arg-ctrace-instructions app.c -o app
    cp app server; cp app service; cp app faster; cp examples/api.c .
    for trace in run1 run2 before after old.data new.data; do ctrace record -o $trace ./app; done
    for run in 1 2 3; do cp -r run1 old-$run; cp -r run1 new-$run; done
    ctrace record ./app; cp -r ctrace.data ctrace.data.old
"""


def commands_of(page):
    """Its shell blocks, and the lines after a prompt in the others. Nothing runs in parallel."""
    lines = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        prompted = re.findall(r"^\$ (.*)", block, re.M)
        lines += prompted or block.splitlines() * (language == "sh" or page.name in MAN_PAGES)
    return [line.removesuffix(" &").replace("| less", "| cat")
            for line in lines if not NOT_RUN.search(line)]


class Pages(Case):
    def shell(self, script, folder):
        self.execute("sh", "-exc", script, cwd=folder,
                     env={"PATH": f"{BUILD}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(BUILD),
                          "LIBRARY_PATH": str(BUILD), "LTTNG_HOME": str(self.dir),
                          "CPATH": str(BUILD / "include"),
                          "BABELTRACE_PLUGIN_PATH": str(BUILD / "babeltrace2")})

    def test_commands(self):
        self.run_pages(use_lttng=False)

    def test_commands_of_lttng_and_babeltrace(self):
        self.run_pages(use_lttng=True)

    def run_pages(self, use_lttng):
        needs_perf_events(self)
        start = self.dir / "start"
        server = (WORKLOADS / "server.c").read_text()
        self.write("start/app.c", re.sub(r"requests = \d+", "requests = 20", server)
                   .replace("atoi(argv[1])", "20"))
        self.write("start/Makefile", "app: app.c\n")
        (start / "examples").symlink_to(ROOT / "examples")
        self.shell(SET_UP, start)
        for name, page in (PAGES | MAN_PAGES).items():
            commands = [] if name in RUN_ELSEWHERE else commands_of(page)
            if commands and use_lttng == bool(re.search("lttng|babeltrace", " ".join(commands))):
                with self.subTest(name):
                    shutil.copytree(start, self.dir / name, symlinks=True)
                    self.shell("\n".join(commands), self.dir / name)

    def test_links(self):
        for page in PAGES.values():
            prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
            for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name} links to {file}")
                if heading:
                    titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(heading, [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                                            for title in titles], f"{page.name} links to {file}")
