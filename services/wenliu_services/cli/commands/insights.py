"""What the stream is saying: stories, topics, trends, comparisons, suggestions and new words."""

from collections.abc import Iterable
from typing import Annotated

import typer

from wenliu.client.client import Client
from wenliu.client.json_format import to_json
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1 import segmenter_pb2, stories_pb2
from wenliu.v1.search_pb2 import FacetValue
from wenliu_services.cli.app import Address, AsJson, app, show
from wenliu_services.cli.commands.search import MINUS_IS_TEXT, Filter, TimeZone, Words, query_text
from wenliu_services.cli.commands.words import words as dictionary

After = Annotated[str, typer.Option(metavar="DATE", help="From this date or time on.")]
Before = Annotated[str, typer.Option(metavar="DATE", help="Up to this date or time.")]
Limit = Annotated[int, typer.Option(min=1, max=1000)]


@app.command(context_settings=MINUS_IS_TEXT)
def stories(
    words: Words = None,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    limit: Annotated[int, typer.Option(min=1, max=100)] = 10,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """List the stories that are new and widely reported in the latest days, or in a period."""
    request = stories_pb2.ListStoriesRequest(
        query=query_text(words),
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        limit=limit,
    )
    found = Client(address).call(request, stories_pb2.ListStoriesResponse)
    show(found, as_json, (f"{_summary(one)}\n" for one in found.stories), "There are no stories.")


@app.command()
def story(
    id: str,
    query: Annotated[str, typer.Option(help="Only its documents that match this.")] = "",
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Documents on a page.")] = 100,
    page: Annotated[str, typer.Option(metavar="TOKEN", help="Go on from here.")] = "",
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Show one story, with its timeline and its documents."""
    request = stories_pb2.GetStoryRequest(
        id=id,
        query=query,
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        limit=limit,
        page_token=page,
    )
    found = Client(address).call(request, stories_pb2.GetStoryResponse)
    lines = [_summary(found.story), f"  {_counted(found.story.top_sources)}", ""]
    lines += (f"{one.start[:16]} {one.count:>7,}" for one in found.story.timeline if one.count)
    lines += ["", *(f"{hit.id}  {hit.title or hit.snippet}" for hit in found.hits)]
    if found.next_page_token:
        lines.append(f"\nMore: --page {found.next_page_token}")
    show(found, as_json, lines if found.story.documents else (), "None of its documents match.")


def _summary(story: stories_pb2.Story) -> str:
    days = dict.fromkeys(one.start[:10] for one in (*story.timeline[:1], *story.timeline[-1:]))
    of_all = f" of {story.all_documents:,}" if story.all_documents > story.documents else ""
    facts = f"story:{story.id} · documents {story.documents:,}{of_all} · sources {story.sources:,}"
    details = (f"{facts} · {' to '.join(days)}", " ".join(story.keywords), _counted(story.entities))
    return "\n  ".join([story.headline, *filter(None, details)])


def _counted(values: Iterable[FacetValue]) -> str:
    return ", ".join(f"{value.value} {value.count:,}" for value in values)


@app.command(context_settings=MINUS_IS_TEXT)
def topics(
    words: Words = None,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    count: Annotated[int, typer.Option(min=0, max=100, help="With 0, up to 12.")] = 0,
    all_documents: Annotated[bool, typer.Option("--all", help="List every document.")] = False,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Group a query's matches, or a period, into topics."""
    request = pb.ListTopicsRequest(
        query=query_text(words),
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        count=count,
        all_documents=all_documents,
    )
    found = Client(address).call(request, pb.ListTopicsResponse)
    lines = []
    for topic in found.topics:
        lines.append(f"{topic.share:4.0%}  {' '.join(topic.words)}")
        lines += (f"        {one.title}  ({one.id})" for one in topic.examples)
    show(found, as_json, lines, "There is nothing to group.")


@app.command(context_settings=MINUS_IS_TEXT)
def trends(
    words: Words = None,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    limit: Limit = 20,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """List the words and names that rose in the latest day, or in a period, against its past."""
    request = pb.ListTrendsRequest(
        query=query_text(words),
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        limit=limit,
    )
    found = Client(address).call(request, pb.ListTrendsResponse)
    past = f"{found.past_documents:,} from {found.past_after}"
    against = past if found.past_documents else "general language"
    until = f", before {found.before}" if found.before else ""
    heading = f"{found.documents:,} documents from {found.after}{until}, against {against}"
    show(found, as_json, _terms(heading, found.terms) if found.terms else (), "Nothing has risen.")


@app.command()
def compare(
    first: str,
    second: str,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    limit: Limit = 20,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Show how the matches of two queries differ, as in: compare source:a source:b"""
    request = pb.CompareQueriesRequest(
        first=first,
        second=second,
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        limit=limit,
    )
    found = Client(address).call(request, pb.CompareQueriesResponse)
    lines = [f"Jensen-Shannon divergence {found.divergence:.3f} bits"]
    lines += _terms(f"\n{first}: {found.first_documents:,} documents", found.first_terms)
    lines += _terms(f"\n{second}: {found.second_documents:,} documents", found.second_terms)
    show(found, as_json, lines)


def _terms(heading: str, terms: Iterable[pb.WeighedTerm]) -> Iterable[str]:
    yield heading
    for term in terms:
        counts = f"in {term.documents:,} against {term.other_documents:,}"
        yield f"{term.score:7.2%}  {term.term}  ({', '.join(filter(None, (term.type, counts)))})"


@app.command(context_settings=MINUS_IS_TEXT)
def suggest(
    words: Words = None,
    filter: Filter = "",
    limit: Limit = 8,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """Correct a query's typos, homophones and pinyin, and complete it."""
    client, query = Client(address), query_text(words)
    meant = client.call(pb.CorrectQueryRequest(query=query, filter=filter), pb.CorrectQueryResponse)
    whole = client.call(
        pb.CompleteQueryRequest(query=query, filter=filter, limit=limit), pb.CompleteQueryResponse
    )
    found = {"corrections": meant.suggestions, "completions": whole.suggestions}
    answer = {name: [to_json(one) for one in listed] for name, listed in found.items()}
    lines = [f"Did you mean: {one.query}  ({one.total:,})" for one in meant.suggestions]
    lines += (f"{one.query}  ({one.total:,})" for one in whole.suggestions)
    show(answer, as_json, lines, "There are no suggestions.")


@app.command()
def related(word: str, limit: Limit = 10, as_json: AsJson = False, address: Address = None) -> None:
    """List words that the documents use as they do this one. The first call trains word2vec."""
    request = pb.ListRelatedWordsRequest(word=word, limit=limit)
    found = Client(address).call(request, pb.ListRelatedWordsResponse)
    lines = (f"{one.similarity:.3f}  {one.word}" for one in found.words)
    show(found, as_json, lines, f"The documents use {word} too seldom.")


@dictionary.command(context_settings=MINUS_IS_TEXT)
def propose(
    words: Words = None,
    after: After = "",
    before: Before = "",
    filter: Filter = "",
    time_zone: TimeZone = "",
    limit: Limit = 20,
    accept: Annotated[bool, typer.Option("--accept", help="Add them to the dictionary.")] = False,
    as_json: AsJson = False,
    address: Address = None,
) -> None:
    """List Chinese words that the documents use and the dictionary lacks."""
    client = Client(address)
    request = pb.ProposeWordsRequest(
        query=query_text(words),
        after=after,
        before=before,
        filter=filter,
        time_zone=time_zone,
        limit=limit,
    )
    found = client.call(request, pb.ProposeWordsResponse)
    lines = [f"{one.score:.2f}  {one.word}  {one.count:,}×  {one.example}" for one in found.words]
    if accept and found.words:
        adding = segmenter_pb2.AddWordsRequest(words=[{"text": one.word} for one in found.words])
        lines.append(f"Added {client.call(adding, segmenter_pb2.AddWordsResponse).added}.")
    show(found, as_json, lines, "There are no words to propose.")
