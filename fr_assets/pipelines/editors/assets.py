"""The editors pipeline."""

from fr_assets.connectors.cassandra import ToCassandra
from fr_assets.connectors.druid.publish import ToDruid
from fr_assets.graph.by_key import ByKey
from fr_assets.graph.checks import sql_check, watching
from fr_assets.graph.derived import deriving
from fr_assets.graph.sliced import SlicedJoin
from fr_assets.graph.staleness import Input
from fr_assets.pipeline import Pipeline
from fr_assets.pipelines.editors import serving, tables
from fr_assets.pipelines.editors.gone_files import read_without_hidings
from fr_assets.pipelines.editors.hooks import EditorsHooks
from fr_assets.pipelines.editors.new_pairs import NewPairs
from fr_assets.pipelines.editors.page import EDITOR, EDITOR_WITH_NAMES
from fr_assets.pipelines.editors.samples import SHOWCASES, write_samples
from fr_assets.pipelines.editors.settings import EditorsSettings
from fr_assets.pipelines.editors.sources import EDIT_HISTORY, sources
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

REGULAR_WIKI_NAME = (
    "^([a-z]{2,3}(?:_[a-z]+)*?|simple)(wiki|wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage)$"
)
# The wikis that all languages share. Each is named by this group and `wiki`.
SHARED_WIKI_DOMAIN = (
    "^(?:www[.])?(commons|meta|species|incubator|login|wikidata|wikifunctions|mediawiki)(?:[.]wikimedia)?[.]org$"
)


def pipeline(settings: Settings) -> Pipeline:
    own = settings.section(EditorsSettings)
    patterns = {"regular_name": REGULAR_WIKI_NAME, "shared_wiki_domain": SHARED_WIKI_DOMAIN}
    derived = deriving(sql, {"top_k": own.top_k, **patterns})
    hidden, suppressed = Input(tables.HIDDEN_REVISIONS, drives=False), Input(tables.SUPPRESSED_PAGES, drives=False)
    lake = [
        derived(tables.EDITED_WIKIS, tables.EDIT_EVENTS),
        derived(tables.WIKI_DOMAINS, tables.EDITED_WIKIS, Input(tables.WIKIS, drives=False)),
        derived(tables.WIKI_PROJECTS, tables.WIKI_DOMAINS),
        ByKey(
            tables.SUPPRESSED_PAGES, sql("suppressed_pages"), [tables.PAGE_SUPPRESSIONS], "page_id", notes_changes=True
        ),
        ByKey(
            tables.HIDDEN_REVISIONS,
            sql("hidden_revisions"),
            [tables.EDIT_EVENTS, Input(tables.VISIBILITY_CHANGES, drives=False), suppressed],
            "page_id",
            {"history_file": EDIT_HISTORY.pattern},
        ),
        derived(tables.EDITOR_NAMES, tables.NAME_REPORTS, hidden),
        ByKey(tables.PAGE_TITLES, sql("page_titles"), [tables.NAME_REPORTS, suppressed], "page_id", is_sorted=True),
        ByKey(
            tables.EDITS_PER_PAGE,
            sql("edit_per_editor_per_page_daily"),
            [tables.EDIT_EVENTS, hidden],
            "page_id",
            notes_changes=True,
        ),
        derived(tables.EDITS_PER_EDITOR, tables.EDITS_PER_PAGE),
        NewPairs(
            tables.USER_EDITED_PAGES,
            sql("user_edited_pages"),
            [Input(tables.EDITS_PER_PAGE, before=None)],
            "page_id",
            notes_changes=True,
            is_sorted=True,
        ),
        SlicedJoin(
            tables.VIEWS_PER_PAGE,
            sql("pageviews_per_editor_per_page"),
            [
                tables.PAGEVIEWS,
                Input(tables.USER_EDITED_PAGES, before=None, drives=False),
                Input(tables.WIKI_PROJECTS, before=None, drives=False),
            ],
            key="page_id",
        ),
        derived(tables.VIEWS_DAILY, tables.VIEWS_PER_PAGE),
        derived(tables.VIEWS_MONTHLY, tables.VIEWS_DAILY),
        derived(tables.TOP_PAGES, tables.VIEWS_PER_PAGE),
        derived(tables.PAGEVIEW_DAYS, tables.PAGEVIEWS),
    ]
    served = [
        ToCassandra(tables.EDITS_PER_EDITOR, serving.EDITS_PER_EDITOR, serving.SERVED),
        ToCassandra(tables.VIEWS_DAILY, serving.PAGEVIEWS_PER_EDITOR, serving.SERVED, {"granularity": "daily"}),
        ToCassandra(tables.VIEWS_MONTHLY, serving.PAGEVIEWS_PER_EDITOR, serving.SERVED, {"granularity": "monthly"}),
        ToCassandra(tables.TOP_PAGES, serving.TOP_PAGES_PER_EDITOR, serving.SERVED),
    ]
    to_druid = ToDruid(
        tables.EDITS_PER_EDITOR,
        "event_timestamp",
        ["events"],
        settings.druid.edits,
        sql("mediawiki_history_reduced"),
        serving.HISTORY_REDUCED,
    )
    checks = [
        sql_check(
            tables.WIKI_PROJECTS,
            sql("every_wiki_matched"),
            "Every edited wiki has a pageview project.",
            reads=[tables.WIKI_PROJECTS],
        ),
        sql_check(
            tables.WIKI_DOMAINS,
            sql("no_domain_in_doubt"),
            "The sources agree well enough on each wiki's domain, and no two wikis share one.",
            reads=[tables.WIKI_DOMAINS],
        ),
        watching(
            tables.VISIBILITY_CHANGES,
            "every_file_read_for_hidings",
            "Every loaded file of edits has been read for hidden editors.",
            read_without_hidings,
        ),
        sql_check(
            tables.VIEWS_PER_PAGE,
            sql("every_project_matched"),
            "Every project with views is that of an edited wiki.",
            reads=[tables.PAGEVIEWS, tables.WIKI_PROJECTS],
        ),
        *(step.check() for step in served),
    ]
    return Pipeline(
        "editors",
        tables.FIRST_DAY,
        sources(own.names),
        [*lake, *served, to_druid],
        checks,
        write_samples,
        SHOWCASES,
        pages=[EDITOR_WITH_NAMES if own.names else EDITOR],
        rank=2,
        hooks=EditorsHooks(),
    )
