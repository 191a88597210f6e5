"""The work of `fr-assets forget`. The ids stay in this process: the run gets only the list of their pseudonyms."""

import re
from collections.abc import Sequence

from fr_assets.cli import summary
from fr_assets.cli.output import say
from fr_assets.cli.session import Session, spinner
from fr_assets.graph.step import Request
from fr_assets.health.problem import PRIVATE_COPY
from fr_assets.ingest.forgetting import is_met
from fr_assets.ingest.id_search import Holders, IdSearch
from fr_assets.ingest.mentions import FIELD_LENGTH
from fr_assets.ingest.pseudonyms import PSEUDONYM, Pseudonyms
from fr_assets.ingest.replacing import may_hold
from fr_assets.pipelines.fundraising.pgehres.forgetting import replaced_in_database, unused_embedded_database
from fr_assets.pipelines.fundraising.privacy.contact_ids import contact_ids
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.resources.errors import UsageError

# The width at which `landing_events.sql` cuts an id.
LONGEST_ID = 255
LIST_SEPARATOR = re.compile(r"[,;|/+&\s]")
RAW = "These raw files still hold an id. They are never changed, so delete or edit them yourself:"
DOUBTFUL = "These raw files may hold an id, or other text that equals it. Read the line before you change them:"
UNMAINTAINED = (
    "These files of the lake hold an id, and no run makes them again. Backfill a frozen day, run or retract a task "
    "that was imported once, and delete the folder of a removed pipeline:"
)


def forget_donors(given: Sequence[str]) -> int:
    """Returns the exit status."""
    ids = list(dict.fromkeys(map(_checked, given)))
    with Session() as session:
        home, catalog = session.home, session.catalog
        pseudonyms = Pseudonyms(home, contact_ids(home.settings.section(FundraisingSettings)))
        pseudonyms.forget(ids)
        tables = [table for table in catalog.ingest.outputs if may_hold(pseudonyms, table.column_names)]
        request = Request(frozenset(catalog.with_descendants(table.key for table in tables)), load=False)
        report, health = session.execute(request, "forget")
        summary.show_work(report)
        failed = summary.show_failures(report) | summary.show_problems(health, report, request, ())
        # Read again, since another `forget` may have added to the list.
        pseudonyms = Pseudonyms(home, pseudonyms.identifier)
        failed |= not all(is_met(pseudonyms, table) for table in tables)
        with spinner("Searching the raw files") as show:
            search = IdSearch(pseudonyms, ids, show)
            replaced, unmaintained = search.replaced_in(tables), search.unmaintained_files(catalog, catalog.lake_tables)
            raw = search.raw_files(catalog.sources, replaced)
            found = set[str]().union(*replaced.values(), *raw.ids.values())
            found |= set() if failed else replaced_in_database(pseudonyms, set(ids) - found)
        left_behind = unused_embedded_database(home, ids)
    copies = [each for each in health.problems if each.check == PRIVATE_COPY]
    summary.print_problems([each for each in copies if not each.shown_on])
    if left_behind:
        say(f"{left_behind} is from before a MySQL server was named, and may hold an id: delete it.", "yellow")
    failed |= bool(left_behind or copies or unmaintained.ids or unmaintained.unsearched)
    _show(unmaintained, ids, UNMAINTAINED)
    _show(raw, ids, RAW)
    doubtful = _show_doubtful(raw, ids)
    if not raw.ids and not doubtful:
        say("No raw file that was searched holds it." if len(ids) == 1 else "No raw file that was searched holds them.")
    if failed:
        say("Not finished. The wish is recorded: mend the above, and repeat this command.", "red", stderr=True)
        return 1
    for each in ids:
        if each in found:
            say(f"Forgot {each}.")
        else:
            say(f"{each} was found nowhere{' else' * (each in doubtful)}. It is remembered, and will be kept out.")
            if LIST_SEPARATOR.search(each):
                say("It was taken as one id. For several, repeat the option: --contact-id A --contact-id B", "yellow")
        if len(each) < FIELD_LENGTH:
            say(f"{each} is so short that a rejected line loses it only where it follows `contact_id`.", "yellow")
    return 0


def _checked(given: str) -> str:
    if not (value := given.strip()):
        raise UsageError("--contact-id is empty: give the donor's id as the logs have it.")
    if len(value) > LONGEST_ID or not value.isprintable():
        raise UsageError(f"--contact-id must be at most {LONGEST_ID} printable characters.")
    if PSEUDONYM.fullmatch(value):
        raise UsageError("--contact-id is a pseudonym already: give the donor's id as the logs have it.")
    return value


def _show_doubtful(holders: Holders, ids: Sequence[str]) -> set[str]:
    """Returns the ids that it named."""
    places = [
        (path, number, each)
        for path, lines in holders.doubtful.items()
        for each, number in lines.items()
        if each not in holders.ids.get(path, ())
    ]
    if places:
        say(DOUBTFUL, "yellow")
    for path, number, each in places:
        say(f"  {path} (line {number}: {each})" if len(ids) > 1 else f"  {path} (line {number})")
    return {each for _, _, each in places}


def _show(holders: Holders, ids: Sequence[str], title: str) -> None:
    if holders.ids:
        say(title, "yellow")
    for path, held in holders.ids.items():
        say(f"  {path} ({', '.join(sorted(held))})" if len(ids) > 1 else f"  {path}")
    for path, cause in holders.unsearched.items():
        say(f"Could not search all of {path}: {cause}.", "yellow")
