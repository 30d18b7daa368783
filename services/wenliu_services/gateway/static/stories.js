// The stories of a period, and one story in full.

import { call } from "./api.js";
import { counted, sparkline, timeline } from "./charts.js";
import { h } from "./dom.js";
import { activeFilters, scopeControls, scopeOf } from "./filters.js";
import { bucketName } from "./format.js";
import { hitList } from "./hits.js";
import { t } from "./i18n.js";
import { growing, pager, pageToken } from "./paging.js";
import { narrowed } from "./period.js";
import { clause, link, quoted } from "./route.js";
import { chips, columns, empty, facts, failure, heading, note, panel } from "./widgets.js";

const FIRST_STORIES = 30;
const MOST_STORIES = 100;
const HITS_A_PAGE = 50;

function size({ id, documents, all_documents: all, sources, timeline, interval }) {
  const days = new Set(
    [0, -1]
      .map((end) => timeline.at(end)?.start)
      .filter(Boolean)
      .map((start) => bucketName(start, interval === "INTERVAL_HOUR" ? "INTERVAL_DAY" : interval)),
  );
  return facts(
    all > documents
      ? h(
          "a",
          { href: link("stories", { id }) },
          t("{n} of {all} documents", { n: documents, all }),
        )
      : t("{n} document|{n} documents", { n: documents }),
    sources > 0 && t("{n} source|{n} sources", { n: sources }),
    [...days].join(" – "),
  );
}

const keywords = (words) =>
  chips(words.map((word) => h("a.chip", { href: link("search", { q: quoted(word) }) }, word)));

const card = (story, href) =>
  h(
    "li.panel.story",
    h("h3", h("a", { href }, story.headline || story.id)),
    size(story),
    keywords(story.keywords.slice(0, 5)),
    sparkline([0, ...story.timeline.map((bucket) => bucket.count), 0]),
  );

function storyList(params, signal) {
  let after;
  async function load(limit) {
    const answer = await call("list_stories", { ...scopeOf(params), limit }, signal);
    ({ after } = answer);
    return answer.stories;
  }
  function draw(stories) {
    if (!stories.length)
      return empty(
        t("No stories in this period"),
        note(t("Documents about one happening gather into a story as they arrive.")),
      );
    const since = !params.has("after") && after;
    const linkTo = ({ id }) => link("stories", { id, since }, params);
    return [
      since && note(t("Since {day}", { day: bucketName(since) })),
      h(
        "ol.cards",
        stories.map((story) => card(story, linkTo(story))),
      ),
    ];
  }
  return growing(FIRST_STORIES, load, draw, MOST_STORIES);
}

/** `since` is where the list's period began, if the reader chose none. */
async function oneStory(params, signal) {
  const scope = { ...scopeOf(params), after: params.get("after") ?? params.get("since") };
  const request = {
    id: params.get("id"),
    ...scope,
    limit: HITS_A_PAGE,
    page_token: pageToken(params),
  };
  const { story, hits, next_page_token } = await call("get_story", request, signal);
  const searchWith = (changes) => link("search", { q: story.query, ...changes });
  const within = (field) => (value) => ({ href: searchWith({ f: clause(field, value) }) });
  return [
    heading(
      story.headline || story.id,
      "",
      h("a.button", { href: searchWith({}) }, t("Search in this story")),
    ),
    size(story),
    activeFilters(params),
    columns(
      [
        timeline(story.timeline, story.interval, (...bar) => searchWith(narrowed(params, ...bar))),
        hitList(hits, { query: scope.query, filter: story.query }),
        pager(params, next_page_token),
      ],
      [
        story.keywords.length > 0 && panel(t("Keywords"), keywords(story.keywords)),
        story.entities.length > 0 && panel(t("Names"), counted(story.entities, within("entity"))),
        story.top_sources.length > 0 &&
          panel(t("Source"), counted(story.top_sources, within("source"))),
      ],
    ),
  ];
}

export default async function storiesPage(params, signal) {
  if (params.has("id")) return oneStory(params, signal);
  return [
    heading(
      t("Stories"),
      t("Documents about one happening. Those that are new and widely reported come first."),
    ),
    scopeControls(params, t("The latest days")),
    await storyList(params, signal).catch(failure),
  ];
}
