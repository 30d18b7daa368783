import json

from tests.support.waiting import eventually
from wenliu.v1.tagger_pb2 import ParseAddressRequest, ParseAddressResponse


def test_a_province_finds_a_story_about_its_district(deployment):
    deployment.client.ingest([{"id": "text-place", "text": "记者在西湖区看到了 quillwort。"}])
    assert [hit.id for hit in deployment.client.search("quillwort place:浙江").hits] == [
        "text-place"
    ]


def test_a_user_word_becomes_an_entity(deployment, tmp_path):
    (tmp_path / "words.txt").write_text("Quill Harbor基金 5 nt\n", "utf-8")
    added = deployment.run("words", "add", "--file", str(tmp_path / "words.txt"), "--json")
    assert json.loads(added.stdout) == {"added": 1}
    assert deployment.run("words", "list", "quill harbor基金").stdout == "Quill Harbor基金\tORG\n"

    def entities():
        deployment.client.ingest([{"id": "text-word", "text": "他们喜欢Quill Harbor基金的做法"}])
        return [
            (entity.text, entity.type) for entity in deployment.client.get("text-word").entities
        ]

    eventually(lambda: entities() == [("Quill Harbor基金", "ORG")])
    assert deployment.run("words", "remove", "Quill Harbor基金").stdout == "1 removed, of 1\n"


def test_an_address_is_parsed(deployment):
    parsed = deployment.client.call(
        ParseAddressRequest(text="浙江西湖区文三路"), ParseAddressResponse
    )
    assert [division.code for division in parsed.divisions] == ["33", "3301", "330106"]
