"""The top 20 terms per class by chi-square, in DuckDB. Usage: CORPUS latin|english|cyrillic|chinese

It is told the script, and uses the cheapest pattern that gives the right answer on that corpus.
"""

import sys

import duckdb

path, kind = sys.argv[1:]
WORDS = "string_split(replace(replace(lower(text), ',', ''), '.', ''), ' ')"
TERMS = {
    "latin": WORDS,
    "cyrillic": WORDS,
    "english": r"regexp_extract_all(lower(text), '[\pL\pN]+')",
    "chinese": """flatten([[run[i:i + 1] FOR i IN range(1, greatest(length(run), 2))]
                           FOR run IN string_split(replace(text, '，', '。'), '。')])""",
}
QUERY = f"""
WITH documents AS NOT MATERIALIZED (FROM read_ndjson($path, columns = {{label: 'VARCHAR', text: 'VARCHAR'}})),
sizes AS (SELECT label, count(*)::DOUBLE AS size, sum(size) OVER () AS total FROM documents GROUP BY label),
cells AS MATERIALIZED (
    SELECT label, term, count(*) AS n11
    FROM (SELECT label, unnest(list_distinct({TERMS[kind]})) AS term FROM documents)
    WHERE term <> '' GROUP BY ALL),
terms AS (SELECT term, sum(n11)::BIGINT AS df FROM cells GROUP BY term),
scored AS (
    SELECT label, term, n11, df - n11 AS n10, n11 * total - df * size AS excess,
           total * excess * excess / (df * (total - df) * size * (total - size)) AS score
    FROM cells JOIN terms USING (term) JOIN sizes USING (label) WHERE excess > 0)
SELECT label, term, score, n11, n10 FROM scored
QUALIFY row_number() OVER (PARTITION BY label ORDER BY score DESC, term) <= 20
"""
connection = duckdb.connect(config={"preserve_insertion_order": False})
connection.execute("SET enable_progress_bar = false")
print("class", "term", "score", "n11", "n10", sep="\t")
for row in connection.execute(QUERY, {"path": path}).fetchall():
    print(*row, sep="\t")
