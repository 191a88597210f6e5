"""Random edits, hidings and views, loaded in shuffled rounds, against the rules written out in plain Python."""

import random
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import pytest

from fr_assets.pipelines.editors import metrics
from fr_assets.resources.table import Days
from tests.editors.files import dump_file, edit, history, suppression, viewed, visibility

PROJECTS = {"enwiki": "en.wikipedia", "frwiktionary": "fr.wiktionary"}
PAGES = [(wiki, page) for wiki in PROJECTS for page in range(1, 13)]
DAYS = [date(2025, 11, 24) + timedelta(n) for n in range(14)]
LONG_AGO = [date(2009, 2, 3), date(2017, 8, 31)]
EDITORS = range(1, 7)
# The month of each snapshot, and when it was taken.
SNAPSHOTS = {"2025-12": datetime(2026, 1, 1), "2026-01": datetime(2026, 2, 1)}


class World:
    """Files, and for each what it says: (what, revision, time)."""

    def __init__(self, rng):
        days = sorted(rng.choice([*DAYS, *LONG_AGO]) for _ in range(130))
        self.edits = {n: (day, rng.choice(EDITORS), *rng.choice(PAGES)) for n, day in enumerate(days, 1)}
        self.views = {(day, *page): rng.randint(1, 3) for day in DAYS[::2] for page in rng.sample(PAGES, 18)}
        self.files, self.facts = defaultdict(list), defaultdict(list)
        for revision in self.edits:
            for stream in rng.sample("ab", rng.randint(0, 2)):
                self.add(f"page_change-{stream}.jsonl", self.event(revision), "edit", revision, None)
            for month in rng.sample(sorted(SNAPSHOTS), rng.randint(0, 2)):
                self.add_to_snapshot(month, revision, is_hidden=rng.random() < 0.15)
        for revision in rng.sample(sorted(self.edits), 25) * 2:
            self.add_change(rng, rng.choice(["hide", "hide", "show"]), revision)
        for page in rng.sample(sorted({tuple(page) for _, _, *page in self.edits.values()}), 4) * 4:
            revisions = [each for each, (_, _, *other) in self.edits.items() if tuple(other) == page]
            self.add_change(rng, rng.choice(["suppress", "restore"]), rng.choice(revisions[-2:]))
        for (day, wiki, page), count in self.views.items():
            self.files[dump_file(str(day))] += [viewed(page, 1, PROJECTS[wiki])] * count

    def add(self, name, line, *fact):
        self.files[name].append(line)
        self.facts[name].append(fact)

    def event(self, revision):
        day, editor, wiki, page = self.edits[revision]
        return edit(day, editor, page, wiki, revision)

    def add_to_snapshot(self, month, revision, is_hidden):
        day, editor, wiki, page = self.edits[revision]
        user = {"editor": "", "hidden_parts": "comment,user"} if is_hidden else {"editor": editor}
        row = history(day, wiki=wiki, page=page, revision=revision, **user)
        what = "hidden row" if is_hidden else "row"
        self.add(f"{month}.{wiki}.all-time.tsv", row, what, revision, SNAPSHOTS[month])

    def add_change(self, rng, what, revision):
        time, event = datetime(2025, 12, 10) + timedelta(hours=rng.randrange(2000), seconds=1), self.event(revision)
        kind = "undelete" if what == "restore" else "visibility_change"
        line = visibility(event, time.isoformat(), what != "hide", kind)
        line = suppression(event, time.isoformat()) if what == "suppress" else line
        self.add(f"page_change-{rng.randrange(4)}.jsonl", line, what, revision, time)

    def counted(self, loaded):
        """The edits that the loaded files credit to somebody."""
        facts = [fact for name in loaded for fact in self.facts[name]]

        def last(kinds, revisions):
            times = (time or datetime.min for what, about, time in facts if what in kinds and about in revisions)
            return max(times, default=None)

        def since(one, other):
            return one is not None and (other is None or one >= other)

        def stands(suppressed_at, last_revision, of_page):
            return since(suppressed_at, last(("restore",), {each for each in of_page if each <= last_revision}))

        for revision, (_, _, *page) in self.edits.items():
            of_page = {each for each, (_, _, *other) in self.edits.items() if other == page}
            shown = last(("show", "restore"), {revision})
            suppressions = {each: last(("suppress",), {each}) for each in of_page if each >= revision}
            hidden_row = last(("hidden row",), {revision})
            is_hidden = (
                since(last(("hide", "suppress"), {revision}), shown)
                or any(stands(time, each, of_page) and since(time, shown) for each, time in suppressions.items())
                or (since(hidden_row, last(("row",), {revision})) and since(hidden_row, shown))
            )
            if last(("edit", "row"), {revision}) and not is_hidden:
                yield self.edits[revision]


def assert_served(site, world, loaded):
    edits = list(world.counted(loaded))
    views = {key: count for key, count in world.views.items() if dump_file(str(key[0])) in loaded}
    with site.open() as (home, _):
        for editor in EDITORS:
            own = [(day, wiki, page) for day, by, wiki, page in edits if by == editor]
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


@pytest.mark.parametrize("seed", [4, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(5, 8))])
def test_every_editors_numbers(site, seed):
    rng = random.Random(seed)
    world = World(rng)
    names, loaded = rng.sample(sorted(world.files), len(world.files)), set()
    for arrivals in (names[:10], names[10:14], names[14:]):
        for name in arrivals:
            site.put(name, world.files[name])
        site.run()
        loaded.update(arrivals)
        assert_served(site, world, loaded)
    retracted = f"page_change-{rng.randrange(4)}.jsonl"
    site.run(retract=(retracted,))
    assert_served(site, world, loaded - {retracted})
