"""A new server that has tokens and few services."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.console import press
from tests.support.http import fetch
from tests.support.servers import Up

WITHOUT = "tagger,dedup,spam,classifier,stories,alerts,pagerank,frontier,insights"


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    tokens = {"token": "sesame", "read_token": "peek", "collection_tokens": "shop:window"}
    with Up(tmp_path_factory.mktemp("up"), without=WITHOUT, **tokens) as up:
        yield up


def sign_in(page, token):
    page.locator("input[name=token]").fill(token)
    page.keyboard.press("Enter")


def test_the_welcomes_command_works_and_missing_services_say_so(open_console, up):
    with open_console(up.http) as page:
        page.goto("/")
        sign_in(page, "wrong")
        expect(page.get_by_role("dialog")).to_contain_text("was not accepted")
        sign_in(page, "sesame")
        command = page.locator("code.command").inner_text()
        subprocess.run(command, shell=True, check=True, env=os.environ | {"WENLIU_TOKEN": "sesame"})
        page.locator(".hit h3 a").click()
        expect(page.locator("article")).to_contain_text("你好，文流")
        expect(page.locator("main")).to_contain_text("switched off")
        for route in ("live", "stories", "trends", "briefing", "alerts", "sources"):
            page.goto(f"/#/{route}")
            expect(page.locator(f"main[data-page={route}]")).to_contain_text("switched off")
        page.goto("/#/pipeline")
        expect(page.locator("[data-service=spam]")).to_contain_text("Switched off")


def test_a_reader_signs_in_after_cancel_sees_what_is_read_only_and_signs_out(open_console, up):
    with open_console(up.http) as page:
        page.goto("/#/dictionary")
        press(page, "Cancel")
        press(page.locator("main"), "Sign in")
        sign_in(page, "peek")
        expect(page.locator("main .notice")).to_contain_text("read-only")
        expect(page.get_by_label("New words")).to_be_disabled()
        press(page, "Sign out")
        expect(page.locator("main")).to_contain_text("needs a token")
        press(page.locator("#sidebar"), "Sign in")
        sign_in(page, "sesame")
        expect(page.get_by_label("New words")).to_be_enabled()


def test_uploads_and_workbooks_obey_the_tokens_and_name_bad_input(up):
    def post(path, body, token):
        return fetch(f"{up.http}/console/{path}", body, {"Authorization": f"Bearer {token}"})

    upload = "upload?name=../a.jsonl&collection=shop"
    assert [post(upload, b"{}", token)[0] for token in ("", "peek", "window")] == [401, 403, 403]
    report = json.loads(post(upload, b'{"text": "fine"}\n{"text": \n', "sesame")[1])
    assert (report["ingested"], [one["line"] for one in report["failures"]]) == (1, [2])
    assert [post("workbook", b"query=a", token)[0] for token in ("", "window")] == [401, 403]
    for form in (b"query=(a", b"match=x", b"time_zone=Mars"):
        assert post("workbook", form, "peek")[0] == 400
