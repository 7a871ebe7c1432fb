"""The top 20 bigrams per class by chi-square, in DuckDB under a limit of 1 GB. Usage: CORPUS

As one query it runs out of memory, so the pairs are first written to buckets by a hash of the term.
"""

import sys
import tempfile

import duckdb

BUCKETS = 32
DOCUMENTS = "read_ndjson($path, columns = {label: 'VARCHAR', text: 'VARCHAR'})"
WORDS = "string_split(rtrim(replace(replace(lower(text), ',', ''), '.', '')), ' ')"
BIGRAMS = (
    "list_distinct(list_transform(list_zip(words[:-2], words[2:]), lambda pair: pair[1] || ' ' || pair[2]))"
)
BEST = """
WITH cells AS MATERIALIZED (SELECT label, term, count(*) AS n11 FROM read_parquet($files) GROUP BY ALL),
terms AS (SELECT term, sum(n11)::BIGINT AS df FROM cells GROUP BY term),
scored AS (
    SELECT label, term, n11, df - n11 AS n10, n11 * total - df * size AS excess,
           total * excess * excess / (df * (total - df) * size * (total - size)) AS score
    FROM cells JOIN terms USING (term) JOIN sizes USING (label) WHERE excess > 0)
SELECT label, max_by((term, score, n11, n10), score, 20) FROM scored GROUP BY label
"""

with tempfile.TemporaryDirectory() as scratch:
    limits = {"memory_limit": "1GiB", "temp_directory": scratch, "preserve_insertion_order": False}
    database, source = duckdb.connect(config=limits), {"path": sys.argv[1]}
    database.execute("SET enable_progress_bar = false; SET partitioned_write_flush_threshold = 100000")
    sizes = (
        f"SELECT label, count(*)::DOUBLE AS size, sum(size) OVER () AS total FROM {DOCUMENTS} GROUP BY label"
    )
    database.execute(f"CREATE TABLE sizes AS {sizes}", source)
    pairs = f"SELECT label, unnest({BIGRAMS}) AS term FROM (SELECT label, {WORDS} AS words FROM {DOCUMENTS})"
    copy = f"COPY (SELECT *, hash(term) % {BUCKETS} AS bucket FROM ({pairs})) TO '{scratch}/pairs'"
    database.execute(f"{copy} (FORMAT parquet, COMPRESSION uncompressed, PARTITION_BY bucket)", source)
    best = {}
    for bucket in range(BUCKETS):
        for label, rows in database.execute(BEST, {"files": f"{scratch}/pairs/bucket={bucket}/*"}).fetchall():
            best.setdefault(label, []).extend(rows)

print("class", "term", "score", "n11", "n10", sep="\t")
for label, rows in best.items():
    for row in sorted(rows, key=lambda row: (-row[1], row[0]))[:20]:
        print(label, *row, sep="\t")
