"""Each tutorial's commands run, and print what the comment after them says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_a_tutorial_leads_to_its_results(server, page):
    text = page.read_text().replace("127.0.0.1:7701", server.http.removeprefix("http://"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment, printed = os.environ | {"WENLIU_ADDRESS": server.address, "PATH": path}, ""
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        if line.startswith("# "):
            assert line[2:] in printed
        elif exported := re.fullmatch(r"export (\w+)=(\S+)", line):
            environment[exported[1]] = exported[2]
        else:
            done = subprocess.run(
                line, shell=True, cwd=ROOT, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{line}: {done.stderr}"
            printed = done.stdout
