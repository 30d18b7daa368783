"""What people type at the command line, slips included."""

import json
import os
import subprocess

import pytest

from tests.support.processes import WENLIU, environment


def test_get_shows_events(server, tmp_path):
    (rules := tmp_path / "launches.grammar").write_text('Launch -> ship:"鲲鹭号" "下水"', "utf-8")
    server.run("grammars", "add", rules)
    try:
        server.client.ingest({"id": "launch", "text": "鲲鹭号 下水"})
    finally:
        server.run("grammars", "remove", "launches")
    assert "events: 鲲鹭号 下水 (Launch)\n" in server.run("get", "launch").stdout


def test_a_secret_in_the_environment_waits_for_a_webhook(server):
    def run(*arguments):
        done = server.run("alerts", *arguments, "--json", webhook_secret="from-the-environment")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    run("add", "鹮屿")
    assert run("edit", "鹮屿", "--digest", "1h")["alert"]["digest_seconds"] == 3600
    # With no secret, one would be made and shown.
    assert run("edit", "鹮屿", "--webhook", "http://127.0.0.1/unused")["secret"] == ""
    run("edit", "鹮屿", "--webhook", "")
    assert "goes with a URL" in server.run("alerts", "edit", "鹮屿", "--secret", "s").stderr
    server.run("alerts", "remove", "鹮屿")


@pytest.mark.parametrize("command", ["stories", "topics", "trends", "suggest", "words propose"])
def test_any_query_may_exclude_a_word(server, command):
    done = server.run(*command.split(), "鹮屿", "-广告")
    assert done.returncode == 0, done.stderr
    assert "no such option" in server.run(*command.split(), "--limmit").stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("dead-letters --address unix:elsewhere discard none", "after `discard`"),
        ("dead-letters --limit 1 discard none", "after `discard`"),
        ("alerts --address unix:elsewhere list", "after `list`"),
        ("sources --json list", "after `list`"),
        ("dead-letters --limit -1", "--limit"),
        ("search " + os.fsdecode("酸奶".encode("gbk")), "not UTF-8"),
    ],
    ids=ascii,
)
def test_a_slip_is_refused_with_its_cause(server, command, cause):
    done = server.run(*command.split())
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr


def test_a_piped_text_may_be_in_any_encoding(server):
    text = "球队在昨晚的比赛中以三比一获胜，主教练赛后表示，全队的防守非常出色。\n"

    def explained(encoding):
        command = [*WENLIU, "explain", "--text", "-", "--json"]
        env = environment(address=server.address)
        return subprocess.check_output(command, input=text.encode(encoding), env=env)

    assert explained("gbk") == explained("utf-8")


def test_a_backup_takes_the_place_of_no_pipe_or_device(server, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "ordinary file" in server.run("backup", pipe).stderr
    assert pipe.is_fifo()
    assert "ordinary file" in server.run("restore", "-", input="").stderr
