"""What is committed agrees with itself."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from wenliu.client.methods import all_methods
from wenliu_services.cli.commands.servers import SAMPLE

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_generated_messages_are_fresh(tmp_path):
    protos = sorted(path.relative_to(ROOT) for path in ROOT.glob("protos/wenliu/v1/*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", "--include_source_info"]
    (tmp_path / "wenliu/v1").mkdir(parents=True)
    protoc += "-o", tmp_path / "wenliu/v1/descriptors.binpb"
    subprocess.run(
        [*protoc, f"--python_out={tmp_path}", f"--pyi_out={tmp_path}", *protos],
        cwd=ROOT,
        check=True,
    )

    def generated(folder):
        files = [*folder.glob("wenliu/v1/*_pb2.py*"), folder / "wenliu/v1/descriptors.binpb"]
        return {path.name: path.read_bytes() for path in files}

    assert generated(tmp_path) == generated(ROOT / "shared"), "run `make protos`"


def test_a_name_or_a_request_type_finds_one_method():
    methods = all_methods()
    assert (
        len({one.snake_name for one in methods})
        == len({one.request for one in methods})
        == len(methods)
    )


def test_the_wheel_holds_every_file_that_the_product_reads(tmp_path):
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("shared", "services"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, tmp_path)
    files = [path for path in tmp_path.glob("*/**/*") if path.is_file()]
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", tmp_path], check=True
    )
    packed = set(zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist())
    assert {"/".join(path.relative_to(tmp_path).parts[1:]) for path in files} <= packed
    assert sum(path.stat().st_size for path in files if path.suffix == ".npz") < 60_000_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]


def test_the_readmes_examples_run(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "articles.jsonl")
    tour = (ROOT / "README.md").read_text().partition("## Use")[2].partition("\n## ")[0]
    tour = tour.replace("127.0.0.1:7701", server.http.removeprefix("http://"))
    tour = tour.replace("127.0.0.1:7700", server.address)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", tour, re.DOTALL))
    for line in blocks["sh"].splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "wenliu":
            done = server.run(*arguments)
        else:
            done = subprocess.run([program, *arguments], capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout, f"{line}: {done.stderr}"
    subprocess.run([sys.executable, "-c", blocks["python"]], check=True)


def test_a_client_command_loads_nothing_heavy():
    program = """
import sys
from wenliu_services.cli.main import main
sys.argv = ["wenliu", "search", "--help"]
try:
    main()
finally:
    print(sorted({"numpy", "numba", "redis", "pydantic", "aiohttp", "rich"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).endswith(b"[]\n")


def test_a_kernel_follows_a_change_in_a_module_that_it_imports(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    (package := tmp_path / "wenliu_example").mkdir()
    (package / "outer.py").write_text(
        "from wenliu.native.jit import kernel\nfrom wenliu_example.inner import SIZE\n"
        "@kernel\ndef size():\n    return SIZE\n"
    )
    program = "from wenliu_example.outer import size; print(size(), len(size.stats.cache_hits))"

    def run(size):
        (package / "inner.py").write_text(f"SIZE = {size}")
        return subprocess.check_output([sys.executable, "-B", "-c", program], cwd=tmp_path).split()

    assert [run(1), run(1), run(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
