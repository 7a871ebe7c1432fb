"""The top 20 terms per class by chi-square, in ClickHouse. Usage: CORPUS KIND 1|2, the longest n-gram

It is told the script and the classes, and uses the cheapest tokeniser that gives the right answer on that corpus.
One GROUP BY gives each term an array of its documents by class.
"""

import sys

import chdb

path, kind, longest = sys.argv[1:]
DOCUMENTS = f"file('{path}', JSONEachRow, 'label String, text String')"
WORDS = {
    "latin": "splitByNonAlpha(lower(text))",
    "english": r"extractAll(lowerUTF8(text), '[\\pL\\pN]+')",
}[kind]
PAIRS = "arrayMap((a, b) -> concat(a, ' ', b), arrayPopBack(words), arrayPopFront(words))"
TERMS = "words" if longest == "1" else f"arrayConcat(words, {PAIRS})"

rows = str(chdb.query(f"SELECT label, count() FROM {DOCUMENTS} GROUP BY label", "TSV")).splitlines()
labels, sizes = zip(*(row.split("\t") for row in rows), strict=True)
labels, sizes = list(labels), list(map(int, sizes))
QUERY = f"""
WITH {sum(sizes)}. AS total, {sizes}[number] AS size, n11 * total - df * size AS excess
SELECT {labels}[number] AS class, term,
       total * excess * excess / (df * (total - df) * size * (total - size)) AS score, n11, df - n11 AS n10
FROM (
    SELECT term, count() AS df, countResample(1, {len(labels) + 1}, 1)(number) AS cells
    FROM (SELECT toUInt8(indexOf({labels}, label)) AS number, {WORDS} AS words FROM {DOCUMENTS})
    ARRAY JOIN arrayDistinct({TERMS}) AS term
    GROUP BY term HAVING df >= LEAST)
ARRAY JOIN cells AS n11, arrayEnumerate(cells) AS number
WHERE excess > 0 ORDER BY score DESC, term LIMIT 20 BY class
""".replace("LEAST", "1")
print(chdb.query(QUERY, "TSVWithNames"), end="")
