"""Runs the examples of the manual: python tests/docs.py [--slow] [--keep FOLDER] [PAGE...]

flipmix and Rscript must be on the path, and both packages installed. Each page gets an empty folder
with the repository's examples. A line that begins with `#> ` must occur in the output.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
INTERPRETERS = {"sh": ["bash", "-e"], "python": [sys.executable], "r": ["Rscript"]}


def broken_links(page: Path) -> list[str]:
    faults = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor and path.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        if not path.exists() or (anchor and anchor not in anchors):
            faults.append(f"the link to {target}#{anchor} leads nowhere")
    return faults


def failed_examples(page: Path, folder: Path, marks: set[str]) -> list[str]:
    """Blocks that follow each other in one language are one program."""
    folder.mkdir(parents=True)
    (folder / "examples").symlink_to(REPOSITORY / "examples")
    blocks = re.findall(r"^```(\w+) ?(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    chosen = [(language, code) for language, mark, code in blocks if language in INTERPRETERS and mark in marks]
    faults = []
    for language, group in itertools.groupby(chosen, key=lambda block: block[0]):
        program = "".join(code for _, code in group)
        (folder / "program").write_text(program)
        command = [*INTERPRETERS[language], "program"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, env=os.environ | {"MPLBACKEND": "agg"}
        )
        if done.returncode != 0:
            faults.append(f"its {language} code fails:\n{done.stderr}")
        expected = re.findall(r"^#> (.*)", program, re.MULTILINE)
        faults += [f"the output lacks {line!r}" for line in expected if line not in done.stdout]
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path)
    parser.add_argument("--slow", action="store_true", help="also run the blocks that are marked slow")
    parser.add_argument("--keep", type=Path, help="a new folder for what the examples write")
    options = parser.parse_args()
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        for page in options.pages or [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]:
            folder = (options.keep or Path(scratch)) / page.stem
            found = failed_examples(page, folder, {"", "slow"} if options.slow else {""}) + broken_links(page)
            faults += [f"{page.name}: {fault}" for fault in found]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
