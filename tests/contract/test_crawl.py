import json
import threading

from tests.frontier.pages import feed, item, story
from tests.reading.test_attachments import page, pdf
from tests.support.servers import Up
from tests.support.site import Answer, Site, article
from tests.support.waiting import eventually
from wenliu import Client


def output(deployment, *arguments):
    done = deployment.run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_crawled_site_is_searchable_ranked_and_kept_honest(deployment):
    pages = {
        "/": article("home", "/a", "/b"),
        "/a": article("港口复航", "/b", text="青禾港的 quokkaferry 今晨恢复通航。").encode("gbk"),
        "/b": article("popular"),
    }
    with Site(pages) as site:
        crawl = ("crawl", site.url, "--delay", 0, "--wait")
        [source] = output(deployment, *crawl)["sources"]
        assert (source["state"], source["pages"]) == ("DONE", 3)
        [hit] = deployment.client.search("quokkaferry").hits
        assert (hit.id, hit.title) == (f"{site.url}/a", "港口复航")

        def inbound():
            done = deployment.run("ranks", f"{site.url}/b", "--json")
            return done.returncode == 0 and len(json.loads(done.stdout)["inbound"])

        eventually(lambda: inbound() == 2)
        get = deployment.client.get
        eventually(lambda: get(f"{site.url}/b").rank > get(f"{site.url}/").rank > 0)

        text, site.pages["/b"] = get(f"{site.url}/b").text, Answer(status=404)
        assert output(deployment, *crawl)["sources"][0]["gone"] == 1
        gone = get(f"{site.url}/b")
        assert (gone.text, list(json.loads(gone.metadata))) == (text, ["gone"])
        assert output(deployment, "sources", "urls", site.url, "--state", "gone")["url"] == gone.id

        assert "paused" in deployment.run("sources", "pause", source["id"]).stdout
        assert output(deployment, "sources", "remove", site.url) == {"removed": 1}
        assert site.url not in deployment.run("sources").stdout


def test_a_source_is_previewed_edited_and_fetched_and_only_its_news_alerts(server):
    def run(*arguments):
        return output(server, *arguments, "--collection", "paper")

    with Site(
        {"/f": feed(item("旧闻", "/old")), "/old": story("旧闻"), "/new": story("新闻")}
    ) as site:
        url, options = f"{site.url}/f", ("--delay", 0, "--cookie", "id=7")
        assert run("crawl", url, *options, "--preview")["documents"][0]["title"] == "旧闻"
        run("alerts", "add", "吊索", "--name", "bridge")
        run("crawl", url, *options, "--every", "1h", "--wait")
        [source] = run("sources", "edit", url, "--name", "临溪", "--every", 0, "--wait")["sources"]
        assert (source["state"], source["sent"]) == ("DONE", 2)
        assert source["settings"]["headers"] == {"Cookie": "***"}

        site.pages["/f"] = feed(item("新闻", "/new"))
        run("sources", "fetch", url, "--wait")
        matches = ("alerts", "matches", "bridge", "--json", "--collection", "paper")
        [hit] = eventually(lambda: server.run(*matches).stdout.splitlines())
        assert json.loads(hit)["id"] == f"{site.url}/new"
        assert {request.headers["Cookie"] for request in site.requests} == {"id=7"}


def test_a_source_goes_with_its_collection_and_comes_back_with_its_headers(server, tmp_path):
    def run(*arguments):
        return output(server, *arguments, "--collection", "notices")

    file = Answer(pdf(page((12, "明天停水。"))), headers={"Content-Type": "application/pdf"})
    with Site({"/": story(end='<a href="/a.pdf">停水通知</a>'), "/a.pdf": file}) as site:
        run("crawl", site.url, "--delay", 0, "--every", "1h", "--header", "X-Key: 7", "--wait")
        run("backup", tmp_path / "backup")
        output(server, "collections", "drop", "notices")
        assert not server.run("collections").stdout.count("notices")
        site.requests.clear()
        run("restore", tmp_path / "backup")
        [source] = run("sources", "fetch", site.url, "--wait")["sources"]
        assert (source["pages"], source["healthy"]) == (2, True)
        assert {request.headers["X-Key"] for request in site.requests} == {"7"}
        client = Client(server.address, collection="notices")
        assert client.get(f"{site.url}/a.pdf").text == "明天停水。"
        assert len(list(client.export())) == 2
        output(server, "collections", "drop", "notices")


def test_waiting_for_a_source_that_fails_names_the_cause(server):
    with Site() as site:
        done = server.run("crawl", f"{site.url}/missing", "--delay", 0, "--wait")
        assert done.returncode == 1
        assert "HTTP 404" in done.stderr


def test_a_kill_loses_no_url(tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def story(request):
        if len(site.paths) >= 20:
            reached.set()
            killed.wait()
        return article(f"story {request.path}")

    links = [f"/n/{number}" for number in range(1, 51)]
    with Site({"/": article("index", *links), "*": story}) as site, Up(tmp_path) as up:
        output(up, "crawl", site.url, "--delay", 0.02)
        assert reached.wait(120)
        for process in up.process.family():
            process.kill()
        up.process.popen.wait()
        killed.set()
        up.process.start()
        up.ready()
        eventually(lambda: up.client.status().documents == 51)
        assert sorted(document.id for document in up.client.export()) == sorted(
            site.url + path for path in ["/", *links]
        )
