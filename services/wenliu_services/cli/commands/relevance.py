"""`wenliu evaluate search`: how well each kind of search ranks a user's judged queries."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import log2
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

from wenliu.client.client import Client
from wenliu.errors import InvalidInput, NotFound
from wenliu_services.cli.app import Address, AsJson, Encoding, evaluate, show
from wenliu_services.cli.commands.search import AnyWord, Filter, Meaning

# So many of the relevant ids are looked up, to notice judgments of other documents.
CHECKED_IDS = 200
WORST_QUERIES = 5


@evaluate.command("search")
def evaluate_search(
    file: Annotated[Path, typer.Argument(help="Rows of query, id and grade; or see --qrels.")],
    qrels: Annotated[
        Path | None, typer.Option(help="TREC or BEIR judgments. FILE then has id and text.")
    ] = None,
    any_word: AnyWord = False,
    meaning: Meaning = False,
    filter: Filter = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Hits that are scored.")] = 10,
    encoding: Encoding = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Score plain search, --any and --meaning, or those that you name, on your judged queries."""
    from wenliu_services.cli.readers.judgments import read_judgments

    judgments, client = read_judgments(file, qrels, encoding), Client(address)
    relevant = {id: None for grades in judgments.values() for id in grades if grades[id]}
    checked = list(islice(relevant, CHECKED_IDS))
    if (missing := [id for id in checked if not _is_stored(client, id)]) == checked:
        raise InvalidInput(f"the collection has none of the judged ids, such as {missing[0]!r}")
    # A bad filter fails here, and is not taken for a query that is refused.
    client.search("", filter=filter, limit=0)
    results = {}
    for name in ["any"] * any_word + ["meaning"] * meaning or ["all", "any", "meaning"]:
        options = {"match": f"MATCH_{name.upper()}", "filter": filter, "limit": limit}
        rows = [_score(client, query, grades, options) for query, grades in judgments.items()]
        results[name] = {
            **{key: fmean(row[key] for row in rows) for key in ("ndcg", "mrr", "recall")},
            "no_hits": sum(not row["hits"] for row in rows),
            "refused": sum(bool(row["error"]) for row in rows),
            "by_query": rows,
        }
    answer = {"queries": len(judgments), "limit": limit, "missing_ids": missing, "results": results}
    show(answer, as_json, _lines(answer, len(checked)))


def _is_stored(client: Client, id: str) -> bool:
    try:
        client.get(id)
    except NotFound:
        return False
    return True


def _score(
    client: Client, query: str, grades: dict[str, float], options: dict[str, Any]
) -> dict[str, Any]:
    try:
        # Unfolded, or a judged document could hide behind its copy.
        hits, error = list(client.search(query, unfold=True, skip_total=True, **options).hits), ""
    except InvalidInput as refusal:
        hits, error = [], str(refusal)
    found = [grades.get(hit.id, 0) for hit in hits]
    ideal = sorted(grades.values(), reverse=True)[: options["limit"]]
    return {
        "query": query,
        "ndcg": _gain(found) / _gain(ideal),
        "mrr": next((1 / rank for rank, grade in enumerate(found, 1) if grade), 0),
        "recall": sum(map(bool, found)) / sum(map(bool, grades.values())),
        "hits": len(hits),
        "error": error,
    }


def _gain(grades: Iterable[float]) -> float:
    return sum(grade / log2(rank + 1) for rank, grade in enumerate(grades, 1))


def _lines(answer: dict[str, Any], checked: int) -> Iterator[str]:
    yield f"{answer['queries']:,} queries, scored on their first {answer['limit']} hits"
    if missing := answer["missing_ids"]:
        yield f"The collection lacks {len(missing)} of {checked} ids checked, such as {missing[0]}"
    yield f"\n{'':8}{'nDCG':>7}{'MRR':>7}{'Recall':>8}{'No hits':>9}{'Refused':>9}"
    results = answer["results"]
    for name, own in results.items():
        scores = f"{own['ndcg']:7.3f}{own['mrr']:7.3f}{own['recall']:8.3f}"
        yield f"{name:8}{scores}{own['no_hits']:9,}{own['refused']:9,}"
    best = max(results, key=lambda name: results[name]["ndcg"])
    yield f"\nThe worst queries for {best}:"
    for row in sorted(results[best]["by_query"], key=lambda row: row["ndcg"])[:WORST_QUERIES]:
        yield f"{row['ndcg']:7.3f}  {row['query']}"
