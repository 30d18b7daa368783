import os
import subprocess
import sys


def test_each_mode_keeps_its_own_compiled_code(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    (tmp_path / "wenliu_example.py").write_text(
        "from wenliu.native.jit import kernel\n@kernel\ndef third(values):\n    return values[2]\n"
    )
    program = """
import numpy as np
from wenliu_example import third
try:
    print(third(np.arange(3)[:2]), len(third.stats.cache_hits))
except IndexError:
    print("caught", len(third.stats.cache_hits))
"""

    def run(checked):
        command, env = [sys.executable, "-c", program], os.environ | {"WENLIU_CHECKED": checked}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()

    assert [*map(run, "0101")] == ["2 0", "caught 0", "2 1", "caught 1"]
