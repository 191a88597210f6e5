"""Traffic: the log messages that never arrived."""

from collections.abc import Sequence

from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.pages.presence import about_wikimedia
from fr_assets.pipelines.traffic.settings import TrafficSettings
from fr_assets.pipelines.traffic.tables import MESSAGE_LOSS
from fr_assets.resources.sql import sql_beside
from fr_assets.text.formats import change, compact, count, moment, percent, plural
from fr_assets.text.sentences import listed
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, View, total, values_of
from fr_assets.web.reader import reading

sql = sql_beside(__file__)
SERVERS, OVERALL = sql("loss_by_server"), sql("loss_overall")
FEW_MESSAGES_LOST = sql_beside(tables.__file__)("few_messages_lost")


def headline(view: View) -> Sequence[Figure | Notice]:
    servers, chosen = view.rows(SERVERS), view.values["server"]
    logged, corrected = total(servers, "requests"), total(servers, "corrected")
    # A reader of its own, which the chosen server does not narrow.
    with reading(view.reader.home, [MESSAGE_LOSS], view.reader.days) as unfiltered:
        [overall] = unfiltered.rows(OVERALL.text)
    return [
        verdict(view),
        *([Figure("Lost by this server", LOST.text(servers[0]), chosen)] if chosen else []),
        Figure(
            "Lost by all servers together", LOST.text(overall), f"{plural(overall['servers'], 'server')} in these days"
        ),
        Figure("Requests logged", compact(logged), f"{'by this server, ' if chosen else ''}scaled up from the sample"),
        Figure("Corrected for loss", compact(corrected), f"{change(corrected / logged - 1)} on those logged"),
    ]


def verdict(view: View) -> Notice:
    """Reuses the pipeline's hourly check, since an average over many days would hide a short outage."""
    chosen, limit = view.values["server"], view.reader.home.settings.section(TrafficSettings).max_loss
    losses = [row["problem"] for row in view.reader.rows(FEW_MESSAGES_LOST.text, {"max_loss": limit})]
    if losses:
        return Notice(f"{losses[0]}.", detail=f"Also: {listed(losses[1:], 3)}." if losses[1:] else "", leading=True)
    if all(row["loss"] is None for row in view.rows(SERVERS)):
        return Notice("Too few requests were logged to tell whether any messages were lost.", "plain", leading=True)
    subject = f"{chosen} did not clearly lose" if chosen else "No server clearly lost"
    return Notice(f"{subject} more than {percent(limit)} of its messages.", "good", leading=True)


SERVER, LOST = Field("server", "Server"), Field("loss", "Lost", percent)
LOSS = Page(
    "traffic-loss",
    "Message loss",
    "Log messages that never arrived, as told by the gaps in each server's sequence numbers.",
    tables=(MESSAGE_LOSS,),
    filters=(Choice("server", "Server", values_of(MESSAGE_LOSS, "server")),),
    headline=headline,
    sections=(
        Section(
            "timeline",
            "Loss over time",
            sql("loss_by_hour"),
            (Field("time", "Time", moment), SERVER, LOST),
            [charts.lines_by("time", "loss", "server", share=True)],
            note="At most five servers: those that lose most. By hour for up to a week, else by day.",
            folded=True,
            rows_shown=60,
        ),
        Section(
            "servers",
            "Loss by server",
            SERVERS,
            (
                *(SERVER, LOST),
                Field("requests", "Requests logged", count),
                Field("corrected", "Corrected", count),
            ),
            note="Chance can make a small loss negative.",
            rows_shown=50,
        ),
    ),
    group="Traffic",
    public=True,
    period=Period(latest=31),
    **about_wikimedia(),
)
