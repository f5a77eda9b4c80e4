"""The examples in the README and in the Python page are run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page):
    namespace = {}
    exec("\n".join(blocks(page, "python")), namespace)
    scored = namespace["scored"]
    assert (len(scored) if page == "README.md" else scored.count()) > 0


def test_the_readmes_commands_print_what_it_shows(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for script, shown in zip(blocks("README.md", "bash"), blocks("README.md", "text"), strict=True):
        command = ["bash", "-ec", script]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == shown
    assert (tmp_path / "scored.csv").read_text().startswith("sentence1,sentence2,blend\n")


def test_every_link_between_pages_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")
        ):
            headings = re.findall(
                "^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)], (
                page,
                target,
            )
