"""Databases in the shapes that DjangoBannerStats and FRUEC leave, with the same small history in each."""

from tests.events import banner_file, landing_file
from tests.fundraising.helpers import beacon_file, landing_request_file

ID = "id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY"
SMALL_ID = "id SMALLINT UNSIGNED AUTO_INCREMENT PRIMARY KEY"
TIME = "timestamp TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP"
LOOK_UPS = "project_id SMALLINT UNSIGNED, language_id SMALLINT UNSIGNED, country_id SMALLINT UNSIGNED"
MINUTE = "'2025-12-02 00:01:00'"
# The most that a MEDIUMINT holds.
FULL = 8_388_607


def text(*names, width=255):
    return ", ".join(f"{name} VARCHAR({width}) NOT NULL DEFAULT ''" for name in names)


CELLS = (
    f"{ID}, {TIME}, {text('banner', 'campaign')}, {LOOK_UPS}, count MEDIUMINT DEFAULT 0, KEY (banner), "
    "UNIQUE (timestamp, banner, campaign, project_id, language_id, country_id)"
)
VIEWS = (
    f"{ID}, {TIME}, {text('utm_source', 'utm_campaign', 'utm_medium', 'landingpage')}, {text('utm_key', width=128)}, "
    f"{LOOK_UPS}, KEY (timestamp), KEY (utm_source), KEY (utm_campaign), KEY (utm_medium), KEY (utm_key)"
)
CLICKS = f"{ID}, {TIME}, {text('utm_source', 'utm_campaign')}, {text('link_id', width=128)}"
CLICK_KEY = "UNIQUE (utm_source, contact_id)"
FILES = f"{ID}, filename VARCHAR(128) NOT NULL UNIQUE, {TIME}"

HISTORY = [
    "INSERT INTO project (id, project) VALUES (1, 'enwiki'), (2, 'donatewiki')",
    "INSERT INTO language (id, iso_code) VALUES (1, 'en'), (2, 'cy')",
    "INSERT INTO country (id, iso_code) VALUES (1, 'US')",
    # Country 2 was cleaned away.
    "INSERT INTO bannerimpressions (id, timestamp, banner, campaign, project_id, language_id, country_id, count) "
    f"VALUES (1, {MINUTE}, 'b1', 'C1', 1, 1, 1, {FULL}), (2, '2014-06-01 23:59:00', 'Old', 'März', 1, 1, NULL, 100), "
    "(3, '2014-06-01 23:59:00', 'Old', 'März', 1, 1, 2, 200)",
]
VIEW_COLUMNS = "timestamp, utm_source, landingpage, project_id, language_id, country_id"
VIEW = "'2025-12-02 00:01:30', 'sp1', 'Thank_You/ja', 2, 1, 1"
CLICK_COLUMNS, CLICK = "timestamp, utm_source, contact_id, link_id", "'2025-12-02 00:01:30', 'sp1', '7', 'theirs'"


def tables(options, **columns):
    return [f"CREATE TABLE {name} ({each}) {options}" for name, each in columns.items()]


DJANGO_BANNER_STATS = [
    *tables(
        "CHARSET utf8mb4 COLLATE utf8mb4_unicode_ci",
        squidlog=f"{FILES}, impressiontype VARCHAR(128) NOT NULL",
        project=f"{SMALL_ID}, project VARCHAR(128) NOT NULL UNIQUE",
        language=f"{SMALL_ID}, {text('language', width=128)}, iso_code VARCHAR(24) NOT NULL UNIQUE",
        country=f"{SMALL_ID}, {text('country', width=128)}, iso_code VARCHAR(8) NOT NULL UNIQUE",
        bannerimpressions=CELLS,
        landingpageimpression_raw=f"{VIEWS}, squid_id SMALLINT UNSIGNED, squid_sequence INT UNSIGNED, "
        "processed TINYINT DEFAULT 0, UNIQUE (squid_id, squid_sequence, timestamp)",
        donatewiki_unique=f"{CLICKS}, contact_id VARBINARY(255), {CLICK_KEY}",
        squidhost=SMALL_ID,
        landingpageimpressions=ID,
        recenthits=ID,
    ),
    *HISTORY,
    "INSERT INTO squidlog (filename, impressiontype) "
    f"VALUES ('{beacon_file()}', 'banner'), ('{landing_request_file()}', 'landingpage'), ('odd-name.gz', 'banner')",
    f"INSERT INTO landingpageimpression_raw ({VIEW_COLUMNS}, squid_id, squid_sequence) VALUES ({VIEW}, 1, 0)",
    f"INSERT INTO donatewiki_unique ({CLICK_COLUMNS}) VALUES ({CLICK}), ({MINUTE}, 'sp1', NULL, 'nobody')",
]

HALF_BANNERS, HALF_LANDINGS = banner_file("20251202-010000"), landing_file("20251202-010000")
FRUEC = [
    *tables(
        "CHARSET utf8mb3",
        files=f"{FILES}, impressiontype VARCHAR(15) NOT NULL, {text('directory', width=256)}, sample_rate INT, "
        "status ENUM('processing', 'consumed') NOT NULL, consumed_events INT, ignored_events INT, invalid_events INT",
        project=f"{SMALL_ID}, project VARCHAR(128) NOT NULL UNIQUE",
        language=f"{SMALL_ID}, iso_code VARCHAR(24) NOT NULL UNIQUE",
        country=f"{SMALL_ID}, iso_code VARCHAR(8) NOT NULL UNIQUE",
        bannerimpressions=CELLS,
        files_and_bannerimpressions=f"{ID}, file_id INT UNSIGNED NOT NULL, banner_imp_cell_id INT UNSIGNED NOT NULL, "
        "count MEDIUMINT DEFAULT 0, UNIQUE (file_id, banner_imp_cell_id)",
        landingpageimpression_raw=f"{VIEWS}, file_id INT UNSIGNED NOT NULL",
        donatewiki_unique=f"{CLICKS}, {text('contact_id')}, file_id INT UNSIGNED NOT NULL, {CLICK_KEY}",
    ),
    *HISTORY,
    f"INSERT INTO files (id, filename, impressiontype, status) VALUES (1, '{banner_file()}.gz', 'banner', 'consumed'), "
    f"(2, '{landing_file()}', 'landingpage', 'consumed'), (3, '{HALF_BANNERS}', 'banner', 'processing'), "
    f"(4, '{HALF_LANDINGS}', 'landingpage', 'processing')",
    f"INSERT INTO landingpageimpression_raw ({VIEW_COLUMNS}, file_id) VALUES ({VIEW}, 2), ({VIEW}, 4)",
    f"INSERT INTO donatewiki_unique ({CLICK_COLUMNS}, file_id) "
    f"VALUES ({CLICK}, 2), ({MINUTE}, 'sp1', '', 'nobody', 2), ({MINUTE}, 'sp1', '8', 'half', 4)",
    # The half-loaded file added to one cell and made another.
    "UPDATE bannerimpressions SET count = count + 30 WHERE id = 2",
    f"INSERT INTO bannerimpressions VALUES (4, {MINUTE}, 'Half', 'C1', 1, 1, 1, 10)",
    "INSERT INTO files_and_bannerimpressions (file_id, banner_imp_cell_id, count) "
    f"VALUES (1, 1, {FULL}), (1, 2, 100), (1, 3, 200), (3, 2, 30), (3, 4, 10)",
]


def fill(site, statements):
    """In the server's time zone, as the predecessors do."""
    site.execute("SET time_zone = @@global.time_zone", *statements)
