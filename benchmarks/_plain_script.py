"""What an engineer would write in an afternoon: DuckDB sums the banner logs, and the server bulk-loads the sums.

It validates nothing, keeps no events and cannot be rerun, so it is a floor and not a product.
Arguments: FOLDER PORT USER DATABASE, with the password in MYSQL_PWD.
"""

import subprocess
import sys
import tempfile

import duckdb

folder, port, user, database = sys.argv[1:]
with tempfile.NamedTemporaryFile(suffix=".tsv") as cells:
    duckdb.sql(f"""
        COPY (SELECT time_bucket(INTERVAL 1 MINUTE, dt), event.banner, event.campaign, event.db, event.uselang,
                     event.country, 10 * count(*)
              FROM read_json('{folder}/*.gz', format = 'newline_delimited', columns = {{
                  dt: 'TIMESTAMP', userAgent: 'STRUCT(is_bot BOOLEAN)',
                  event: 'STRUCT(banner TEXT, campaign TEXT, db TEXT, uselang TEXT, country TEXT, statusCode TEXT)'}})
              WHERE event.statusCode = '6' AND NOT userAgent.is_bot GROUP BY ALL)
        TO '{cells.name}' (HEADER false, DELIMITER '\t', USE_TMP_FILE false)""")
    load = f"""DROP TABLE IF EXISTS plain; CREATE TABLE plain (at DATETIME, banner VARCHAR(255), campaign VARCHAR(255),
        project VARCHAR(64), language VARCHAR(64), country VARCHAR(8), n INT, UNIQUE (at, banner, campaign, project,
        language, country), KEY (banner), KEY (campaign)); LOAD DATA LOCAL INFILE '{cells.name}' INTO TABLE plain"""
    client = ["mariadb", "--no-defaults", "--local-infile", f"-u{user}", "-h127.0.0.1", f"-P{port}", database]
    subprocess.run([*client, "-e", load], check=True)
