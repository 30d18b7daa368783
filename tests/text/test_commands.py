import json

import pytest
from typer.testing import CliRunner

from wenliu.errors import InvalidInput
from wenliu_services.cli.app import app
from wenliu_services.cli.commands import analysis, text_models  # noqa: F401


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_segment_answers_each_line(run):
    text = "北京大学\n\n今日*ST青禾涨停\n"
    assert run("segment text --words mine", text=text, mine="*ST青禾 3 nt") == (
        "北京 大学\n\n今日 *ST青禾 涨停\n"
    )
    assert run("segment text --compounds").startswith("北京大学\n")
    first = json.loads(run("segment text --json").split("\n")[0])
    assert first["compounds"] == [{"text": "北京大学", "start": 0, "end": 4}]


def test_tag(run):
    first, second = map(json.loads, run("tag text --json", text="他去上海\n\n").splitlines())
    assert first["tokens"][0] == {"text": "他", "start": 0, "end": 1, "pos": "PRON"}
    assert first["entities"] == [{"text": "上海", "start": 2, "end": 4, "type": "LOC"}]
    assert second == {"tokens": [], "entities": []}


def test_address(run):
    assert run("address 杭洲市西湖区") == (
        "杭洲市/city 西湖区/district\t浙江省 33 > 杭州市 3301 (for 杭洲市) > 西湖区 330106\n"
    )


def test_train_then_evaluate(run):
    run("train segmenter corpus --method crf --output words.npz", corpus="北京大/ns 学/v\n" * 20)
    run("train tagger corpus --output tags.npz")
    assert json.loads(run("evaluate segmenter corpus --json"))["words"]["f1"] == 0
    assert (
        json.loads(run("evaluate segmenter corpus --model words.npz --json"))["words"]["f1"] == 100
    )
    assert run("evaluate tagger corpus --model tags.npz").split() == ["pos", "accuracy", "100.0"]
    assert run("tag text --model tags.npz --segmenter words.npz", text="北京大学").startswith(
        "北京大/PROPN 学/VERB"
    )
    with pytest.raises(InvalidInput, match="is not a segmenter model"):
        run("segment text --model tags.npz")
