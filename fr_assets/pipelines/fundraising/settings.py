"""The `[fundraising]` section of the settings."""

from pydantic import Field, field_validator

from fr_assets.pipelines.fundraising.analysis.settings import AnalysisSettings
from fr_assets.settings.sections import NamePattern, SettingsSection, ValuePattern

STAMP = r"(?P<stamp>\d{8}-\d{6})"


class FundraisingSettings(SettingsSection):
    banner_file_pattern: NamePattern = Field(
        rf"centralnotice-impressions-sampled(?P<rate>\d+)-{STAMP}\.log",
        description="Names of CentralNoticeImpression files. `rate` is the percentage of events that they hold.",
    )
    landing_file_pattern: NamePattern = Field(
        rf"landingpage-impressions\.{STAMP}\.json\.log", description="Names of LandingPageImpression files."
    )
    beacon_file_pattern: NamePattern = Field(
        rf"(?:beacon|banner)Impressions(?:-sampled(?P<rate>\d+))?(?:\.tsv|\.tab)?[.-]{STAMP}\.log",
        description="Names of logs of requests for `beacon/impression`. They hold one request in `rate`.",
    )
    landing_request_file_pattern: NamePattern = Field(
        rf"landingpages(?:\.tsv|\.tab)?[.-]{STAMP}\.log", description="Names of logs of requests for landing pages."
    )
    landing_title_pattern: ValuePattern = Field(
        r"(?i)^(L11|L12|L2011|L2012|WMF|WP)",
        description="In request logs, what the titles of landing pages contain, beside `Special:LandingPage` (RE2).",
    )
    max_impressions_per_address: int | None = Field(
        None, ge=1, description="Ignore an address's impressions beyond so many in one beacon log; else no cap."
    )
    timestamp_formats: list[str] = Field(
        ["%Y%m%dT%H%M%SZ"], min_length=1, description="`strptime` formats for event times, beside ISO 8601."
    )
    text_pattern: ValuePattern = Field(
        r"[^\x00-\x08\x0E-\x1F\x7F\x{FFFD}]*",
        description="What text without a pattern of its own must match (RE2): all but control codes and damaged bytes.",
    )
    banner_pattern: ValuePattern = Field(r"[A-Za-z0-9_]+", description="What a banner's name must match.")
    project_pattern: ValuePattern = Field(r"[a-z0-9\-_.]+", description="What a project or wiki must match.")
    language_pattern: ValuePattern = Field(r"[a-z]+([_-][a-zA-Z0-9]+)*", description="What a language must match.")
    country_pattern: ValuePattern = Field(r"[a-zA-Z]{2}", description="What a country must match.")
    detail_projects: ValuePattern = Field(
        r".*wiki$", description="In `bannerimpressions`, other projects become `other_project`. `.*` keeps them all."
    )
    detail_languages: list[str] = Field(
        "en fr it ja nl es ru hi de pt sv nb he da zh fi pl cs ar el ko tr ms uk".split(),
        description="In `bannerimpressions`, other languages become `other`. An empty list keeps them all.",
    )
    divide_by_client_rate: bool = Field(
        False, description="Also scale impressions by the rate at which browsers sent them. This breaks the series."
    )

    contact_id_retention_days: int | None = Field(
        None, ge=0, le=36_500, description="`purge` replaces the contact ids of clicks this many days old; else never."
    )

    @field_validator(
        "banner_file_pattern", "landing_file_pattern", "beacon_file_pattern", "landing_request_file_pattern"
    )
    @classmethod
    def _has_stamp(cls, pattern: str) -> str:
        if "(?P<stamp>" not in pattern:
            raise ValueError("it needs a group (?P<stamp>...) around the date and time")
        return pattern

    @field_validator("timestamp_formats")
    @classmethod
    def _known_to_duckdb(cls, formats: list[str]) -> list[str]:
        import duckdb

        try:
            duckdb.connect().execute("SELECT try_strptime('', ?)", [formats])
        except duckdb.Error as error:
            raise ValueError(str(error).splitlines()[0]) from None
        return formats


SECTIONS = {"fundraising": FundraisingSettings, "analysis": AnalysisSettings}
