"""How soon surge alerts find known events in replayed streams, and how often they are wrong.

python -m tests.benchmarks.surges DATA_FOLDER [dev|test]

The server's rule is asked at the end of each hour. A query is a word that a document contains.
Events and random words alternate between dev and test, and settings are chosen on dev alone.
"""

import random
import re
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

import numpy as np

from recipes.genres import read_set
from wenliu_services.alerts.editing import DEFAULT_MIN_DOCUMENTS, DEFAULT_RATIO
from wenliu_services.alerts.surges import HOURS, MIN_PAST_DAYS, QUIET_HOURS, find_rise

# Model-labelled, from general knowledge: a query, and the day on which its event broke.
EVENTS = {
    "en_stream_reuters": """usair 1987-03-04, ecuador 1987-03-05, ferry 1987-03-06,
        chrysler 1987-03-09, caesars 1987-03-09, harper 1987-03-09, gencorp 1987-03-18,
        standard oil 1987-03-26, semiconductor 1987-03-27, prime rate 1987-03-31,
        dome petroleum 1987-04-12, texaco 1987-04-12""",
    "zh_stream_weibo_hot": """地震 2025-01-07, 洛杉矶 2025-01-08, 小红书 2025-01-14,
        deepseek 2025-01-26, 哪吒 2025-01-29, 大s 2025-02-03, 滑坡 2025-02-08, 金赛纶 2025-02-16,
        泽连斯基 2025-03-01, 方大同 2025-03-01, 金秀贤 2025-03-10, 缅甸 2025-03-28,
        小米 2025-04-01, 关税 2025-04-03, 尹锡悦 2025-04-04, 大风 2025-04-10""",
    "zh_stream_xinwenlianbo": """江泽民 2022-11-30, 土耳其 2023-02-06, 苏丹 2023-04-15,
        台风 2023-07-26, 核污染水 2023-08-22, 摩洛哥 2023-09-09, 以色列 2023-10-07,
        地震 2023-12-19, 伊朗 2024-05-20, 黎巴嫩 2024-09-18, 韩国 2024-12-04, 叙利亚 2024-12-08,
        西藏 2025-01-07, 缅甸 2025-03-28, 关税 2025-04-03, 伊朗 2025-06-13""",
}
# An alert later than this has not found the event.
FOUND_WITHIN_HOURS = 72
# The Reuters stream has only single days after this.
REUTERS_ENDS = "1987-04-14"
RANDOM_WORDS = 200


def hour_of(written):
    return int(
        (datetime.fromisoformat(written[:19]) - datetime(1970, 1, 1)).total_seconds() // 3600
    )


def alarms(counts, totals):
    """The hours at whose end an alert is sent."""
    sent, last_seen = [], -HOURS
    recent = np.convolve(counts, np.ones(24))[: len(counts)]
    for hour in np.flatnonzero(recent >= DEFAULT_MIN_DOCUMENTS):
        window = slice(max(0, hour + 1 - HOURS), hour + 1)
        if find_rise(counts[window], totals[window], DEFAULT_RATIO, DEFAULT_MIN_DOCUMENTS):
            sent += [hour] * bool(last_seen < hour - QUIET_HOURS)
            last_seen = hour
    return sent


def random_words(texts, is_english):
    """Words, or pairs of characters, of 0.1% to 2% of the documents: a brand's order of size."""
    pattern = r"[a-z]{5,}" if is_english else r"(?=([一-鿿]{2}))"
    sample = texts[::5]
    uses = Counter(word for text in sample for word in set(re.findall(pattern, text)))
    words = sorted(word for word, count in uses.items() if 0.001 <= count / len(sample) <= 0.02)
    return random.Random(0).sample(words, min(RANDOM_WORDS, len(words)))


def replay(data, name, half):
    records = read_set(data, name, "all")
    is_english = name.startswith("en")
    records = [r for r in records if not is_english or (r.get("time") or "9") < REUTERS_ENDS]
    texts = [" ".join(f"{r.get('title', '')} {r.get('text', '')}".lower().split()) for r in records]
    hours = np.array([hour_of(r.get("time") or r["published"]) for r in records])
    first = hours.min()
    totals = np.bincount(hours - first, minlength=hours.max() - first + 24).astype(float)

    def counts_of(word):
        return np.bincount(hours - first, [word in text for text in texts], len(totals))

    delays, missed = [], []
    events = [event.strip().rsplit(" ", 1) for event in EVENTS[name].split(",")][half::2]
    for word, day in events:
        counts, start = counts_of(word), hour_of(day) - first
        start += np.flatnonzero(counts[start:])[0]
        late = [hour - start for hour in alarms(counts, totals) if hour >= start]
        if late and late[0] <= FOUND_WITHIN_HOURS:
            delays.append(int(late[0]))
        else:
            most = np.convolve(counts[start:][:FOUND_WITHIN_HOURS], np.ones(24)).max()
            missed.append(f"{word} (at most {most:.0f} a day)")
    print(f"{name}: {len(delays)} of {len(events)} events; missed {', '.join(missed) or 'none'}")
    print(f"  hours after the first match: {sorted(delays)}")

    months = (len(totals) / 24 - MIN_PAST_DAYS - 1) / 30
    words = random_words(texts, is_english)[half::2]
    series = [counts_of(word) for word in words]
    real = sum(len(alarms(counts, totals)) for counts in series)
    # The same number of matches on documents drawn at random: there is no event to find.
    chance = np.random.default_rng(half)
    drawn = (chance.choice(hours - first, int(counts.sum()), replace=False) for counts in series)
    false = sum(
        len(alarms(np.bincount(d, minlength=len(totals)).astype(float), totals)) for d in drawn
    )
    per_month = len(words) * months
    print(
        f"  alerts a query and month, {len(words)} random words: {real / per_month:.3f}", end="; "
    )
    print(f"with their matches shuffled: {false / per_month:.3f}")


if __name__ == "__main__":
    for stream in EVENTS:
        replay(Path(sys.argv[1]), stream, half=int(sys.argv[2:] != ["dev"]))
