"""The Briefings service."""

from wenliu.errors import InvalidInput
from wenliu.v1.briefing_pb2 import GetBriefingRequest, GetBriefingResponse
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.briefing.html import as_html
from wenliu_services.insights.briefing.page import page_of
from wenliu_services.insights.briefing.research import research
from wenliu_services.insights.briefing.text import as_markdown, as_text
from wenliu_services.insights.scope import Scope

_WRITERS = {
    GetBriefingRequest.FORMAT_UNSPECIFIED: as_text,
    GetBriefingRequest.TEXT: as_text,
    GetBriefingRequest.MARKDOWN: as_markdown,
    GetBriefingRequest.HTML: as_html,
}


class Briefings:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def get_briefing(self, request: GetBriefingRequest) -> GetBriefingResponse:
        if request.language not in ("", "zh", "en"):
            raise InvalidInput(f"a briefing's language is zh or en, not {request.language[:20]!r}")
        if request.format not in _WRITERS:
            raise InvalidInput("a briefing's format is TEXT, MARKDOWN or HTML")
        scope = Scope(
            request.query, request.after, request.before, request.timezone, request.filter
        )
        briefing = research(self._archive, scope, request.language)
        page = page_of(briefing)
        content = _WRITERS[request.format](page)
        return GetBriefingResponse(title=page.title, content=content, briefing=briefing)
