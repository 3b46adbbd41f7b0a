"""Fetches Debian's source packages into the work folder, from the machine's own mirrors."""
import tempfile
from pathlib import Path

from common import WORK, run


def debian_source(package: str) -> Path:
    """The unpacked tree. The machine's lists of packages stay as they are."""
    tree = WORK / f"{package}-source"
    if tree.exists():
        return tree
    entries = run(["apt-get", "indextargets", "--no-release-info", "--format",
                   "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages"],
                  capture=True)
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        folder = Path(name)
        (folder / "lists" / "partial").mkdir(parents=True)
        # Security updates come and go, so that two runs could get different sources.
        (folder / "sources.list").write_text(
            "".join({line for line in entries.splitlines(keepends=True) if "security" not in line}))
        apt = ["env", "-C", folder, "apt-get", f"-oDir::Etc::SourceList={folder}/sources.list",
               "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
               f"-oDir::Cache={folder}"]
        run([*apt, "update"])
        run([*apt, "source", package])
        next(folder.glob(f"{package}-*/debian")).parent.rename(tree)
    return tree
