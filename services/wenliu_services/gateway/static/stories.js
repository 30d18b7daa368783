// The largest stories of a period, and one story in full.

import { call } from "./api.js";
import { counted, sparkline, timeline } from "./charts.js";
import { h } from "./dom.js";
import { bucketName } from "./format.js";
import { hitList } from "./hits.js";
import { t } from "./i18n.js";
import { periodControls, periodOf } from "./period.js";
import { clause, link, quoted, searchBy } from "./route.js";
import { chips, columns, empty, facts, failure, heading, note, panel } from "./widgets.js";

const MOST_STORIES = 30;

function size(story) {
  const [first, last] = [0, -1].map((end) => story.timeline.at(end)?.start);
  const days = new Set([first, last].filter(Boolean).map((start) => bucketName(start)));
  return facts(
    t("{n} document|{n} documents", { n: story.documents }),
    story.sources > 0 && t("{n} source|{n} sources", { n: story.sources }),
    [...days].join(" – "),
  );
}

const keywords = (words) =>
  chips(words.map((word) => h("a.chip", { href: link("search", { q: quoted(word) }) }, word)));

const card = (story) =>
  h(
    "li.panel.story",
    h("h3", h("a", { href: link("stories", { id: story.id }) }, story.headline || story.id)),
    size(story),
    keywords(story.keywords.slice(0, 5)),
    sparkline([0, ...story.timeline.map((bucket) => bucket.count), 0]),
  );

async function storyList(params, signal) {
  const { stories, after } = await call(
    "list_stories",
    { ...periodOf(params), limit: MOST_STORIES },
    signal,
  );
  if (!stories.length)
    return empty(
      t("No stories in this period"),
      note(t("Documents about one happening gather into a story as they arrive.")),
    );
  const since = after && !params.has("after") && note(t("Since {day}", { day: bucketName(after) }));
  return [since, h("ol.cards", stories.map(card))];
}

async function oneStory(id, signal) {
  const { story, hits } = await call("get_story", { id }, signal);
  const filter = clause("story", story.id);
  const within = (field) => (value) => ({
    href: link("search", { f: [filter, clause(field, value)] }),
  });
  const period = (after, before) => link("search", { f: filter, after, before });
  return [
    heading(
      story.headline || story.id,
      "",
      h("a.button", { href: searchBy("story", story.id) }, t("Search in this story")),
    ),
    size(story),
    columns(
      [timeline(story.timeline, story.interval, period), hitList(hits, { filter })],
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
  if (params.has("id")) return oneStory(params.get("id"), signal);
  return [
    heading(t("Stories"), t("Documents about one happening, the largest first.")),
    periodControls(params),
    await storyList(params, signal).catch(failure),
  ];
}
