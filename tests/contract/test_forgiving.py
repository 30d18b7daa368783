import json
from urllib.request import Request, urlopen

from wenliu import Client


def test_a_search_box_and_synonyms_work_across_shards_within_a_collection(deployment):
    shop, other = (Client(deployment.client.address, collection=n) for n in ("jewels", "cars"))
    words = ["necklace", "neckline", "necklet", "necklaces", "necktie", "neck", "项链", "比亚迪"]
    shop.ingest({"id": f"j{n}", "title": word} for n, word in enumerate(words))
    other.ingest([{"id": "c", "title": "necklase 项链"}])

    def found(client, query, **options):
        return sorted(hit.title for hit in client.search(query, unfold=True, **options).hits)

    assert found(shop, "neckl*") == found(shop, "neckl", prefix=True) == sorted(words[:4])
    titles, token = [], ""
    for _ in range(3):
        page = shop.search("neck", prefix=True, unfold=True, limit=2, page_token=token)
        titles, token = titles + [hit.title for hit in page.hits], page.next_page_token
    assert (titles[0], sorted(titles), token) == ("neck", sorted(words[:6]), "")

    body = {"query": "biyadi", "prefix": True, "fuzzy": True, "collection": "jewels"}
    headers = {"Content-Type": "application/json"}
    with urlopen(
        Request(f"{deployment.http}/v1/search", json.dumps(body).encode(), headers)
    ) as got:
        assert json.load(got)["corrections"] == [{"typed": "biyadi", "words": ["比亚迪"]}]
    assert not other.search("biyadi", fuzzy=True).total

    assert shop.add_synonyms(["项链", "necklace"]) == 1
    assert found(shop, "项链") == ["necklace", "necklaces", "项链"]
    assert found(other, "necklace") == other.synonyms() == []
    assert len(shop.remove_synonyms("项链")) == 1
    assert found(shop, "项链") == ["项链"]


def test_commands(server, tmp_path):
    def run(*words, collection="sofas"):
        done = server.run(*words, "--collection", collection)
        assert not done.returncode, done.stderr
        return done.stdout

    Client(server.client.address, collection="sofas").ingest(
        [{"id": "a", "title": "布艺沙发 settee"}]
    )
    (rules := tmp_path / "synonyms.txt").write_text("sofa, 沙发\ncouch => settee\n", "utf-8")
    assert run("synonyms", "add", "--file", rules) == "2 new, of 2\n"
    assert run("synonyms", "list") == "couch => settee\nsofa, 沙发\n"
    shown = run(
        "search", "--prefix", "--fuzzy", "--time-zone", "+08:00", "after:1h", "sofa", "setee"
    )
    assert "Took setee also as settee\n1 match\n" in shown

    run("backup", tmp_path / "sofas.backup")
    assert not server.run("collections", "drop", "sofas").returncode
    run("synonyms", "add", "rug", "carpet")
    assert run("synonyms", "remove", "rug") == "Removed rug, carpet\n"
    assert run("synonyms", "list") == ""
    run("restore", tmp_path / "sofas.backup")
    assert run("synonyms", "list") == "couch => settee\nsofa, 沙发\n"
