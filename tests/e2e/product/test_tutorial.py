"""Runs the commands of docs/tutorial.md."""
import os
import re
import shutil

from harness import BUILD, ROOT, WORKLOADS, Case


class Tutorial(Case):
    def test_its_commands_lead_to_the_cause(self):
        shutil.copy(WORKLOADS / "server.c", self.dir)
        text = (ROOT / "docs" / "tutorial.md").read_text()
        script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
        shown = self.execute("sh", "-ec", script,
                             env={"PATH": f"{BUILD}:{os.environ['PATH']}"}).stdout
        for expected in ("  usleep\n", "mix: more calls (200,000 against 3)",
                         "1. database (mutex): ", 'in query "200000 rows for bulk',
                         "as 5 pairs of runs"):
            self.assertIn(expected, shown)
        for name in re.findall(r"-o (\w+\.\w+)", script):
            self.assertGreater((self.dir / name).stat().st_size, 10000, name)
