"""Random edits and views, loaded in two shuffled rounds, against the rules written out in plain Python."""

import random
from collections import Counter
from datetime import date, timedelta

from fr_assets.pipelines.editors import metrics
from fr_assets.resources.table import Days
from tests.editors.files import dump_file, edit, history, viewed

PROJECTS = {"enwiki": "en.wikipedia", "frwiktionary": "fr.wiktionary"}
PAGES = [(wiki, page) for wiki in PROJECTS for page in range(1, 13)]
DAYS = [date(2025, 11, 24) + timedelta(n) for n in range(14)]
EDITORS = range(1, 7)


def test_every_editors_numbers(site):
    rng = random.Random(4)
    edits = {revision: (rng.choice(DAYS), rng.choice(EDITORS), *rng.choice(PAGES)) for revision in range(1, 130)}
    views = {(day, *page): rng.randint(1, 3) for day in DAYS[::2] for page in rng.sample(PAGES, 18)}

    files = {}
    for revision, (day, editor, wiki, page) in edits.items():
        values = {"editor": editor, "wiki": wiki, "page": page, "revision": revision}
        reports = [(f"page_change-{n}.jsonl", edit(day, **values)) for n in (1, 2)]
        reports.append((f"2025-12.{wiki}.2025.tsv", history(day, **values)))
        for name, line in rng.sample(reports, rng.randint(1, 3)):
            files.setdefault(name, []).append(line)
    for (day, wiki, page), count in views.items():
        files.setdefault(dump_file(str(day)), []).extend([viewed(page, 1, PROJECTS[wiki])] * count)
    names = rng.sample(sorted(files), len(files))
    for arrivals in (names[::2], names[1::2]):
        for name in arrivals:
            site.put(name, files[name])
        site.run()

    with site.open() as (home, _):
        for editor in EDITORS:
            own = [(day, wiki, page) for day, by, wiki, page in edits.values() if by == editor]
            daily, by_page = Counter(), Counter()
            for (day, *page), count in views.items():
                if any(edited == page and when <= day for when, *edited in own):
                    daily[day] += count
                    by_page[day.replace(day=1), *page] += count
            top = []
            for month in (date(2025, 11, 1), date(2025, 12, 1)):
                best = sorted((-count, wiki, page) for (dt, wiki, page), count in by_page.items() if dt == month)[:10]
                top += [metrics.TopPage(month, 1 + sum(m < n for m, *_ in best), *page, -n) for n, *page in best]

            assert metrics.edits(home.serving, editor, Days()) == Counter(day for day, *_ in own)
            assert metrics.views(home.serving, editor, Days()) == daily
            assert metrics.top_pages(home.serving, editor, Days()) == top
