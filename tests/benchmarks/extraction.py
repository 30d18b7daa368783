"""Page extraction beside trafilatura: python -m tests.benchmarks.extraction DATA_FOLDER"""

import json
import re
import sys
import tarfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import mean

from wenliu.web.dates import CHINA
from wenliu.web.decoding import decode_page
from wenliu.web.pages import extract_page

TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


def read_pages(archive):
    """Each page's name, bytes and reference."""
    with tarfile.open(archive) as tar:
        files = {Path(one.name).name: tar.extractfile(one).read() for one in tar if one.isfile()}
    references = json.loads(files.get("reference.json") or files["ground-truth.json"])
    return [
        (
            name,
            files.get(name) or files[f"{name}.html"],
            {"body": known.get("articleBody"), **known},
        )
        for name, known in sorted(references.items())
    ]


def shingles(text):
    tokens = TOKEN.findall(text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(max(len(tokens) - 3, bool(tokens))))


def precision_and_recall(found, known):
    found, known = shingles(found), shingles(known)
    shared = (found & known).total()
    return shared / max(found.total(), 1), shared / max(known.total(), 1)


def wenliu(content):
    page = extract_page(decode_page(content), "http://site.test/")
    return page.title, page.text, page.published


def trafilatura(content):
    from trafilatura import bare_extraction

    page = bare_extraction(decode_page(content), with_metadata=True, include_comments=False)
    return (page.title or "", page.text or "", page.date or "") if page else ("", "", "")


def is_right_time(published, known):
    if not published:
        return False
    moment = datetime.fromisoformat(published)
    stated = (moment.astimezone(CHINA) if moment.tzinfo else moment).strftime("%Y-%m-%d %H:%M")
    return stated.startswith(f"{known['date']} {known['time'] or ''}")


def report(name, extract, pages):
    extract(pages[0][1])
    started = time.process_time()
    results = [(*extract(content), known) for _, content, known in pages]
    rate = len(pages) / (time.process_time() - started)
    pairs = [precision_and_recall(text, k["body"]) for _, text, _, k in results if k["body"]]
    precision, recall = map(mean, zip(*pairs, strict=True))
    line = f"{name}: text F1 {2 * precision * recall / (precision + recall):.3f}"
    line += f" (P {precision:.3f}, R {recall:.3f}), {rate:.0f} pages a CPU-second"
    titles = [title.split() == k["title"].split() for title, _, _, k in results if "title" in k]
    times = [is_right_time(published, k) for _, _, published, k in results if "date" in k]
    if titles:
        line += f", titles {mean(titles):.1%}, times to the minute {mean(times):.1%}"
    print(line)


if __name__ == "__main__":
    for language in ("en", "zh"):
        pages = read_pages(Path(sys.argv[1]) / f"web/pages_{language}.tar.xz")
        for extract in (wenliu, trafilatura):
            report(f"{language}, {extract.__name__}", extract, pages)
