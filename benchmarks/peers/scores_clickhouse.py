"""The top 20 terms per class by chi-square, in ClickHouse. Usage: CORPUS KIND LONGEST_NGRAM CLASS...

It is told the script and the classes, and uses the cheapest tokeniser that gives the right answer on that corpus.
It reads the corpus once, with one GROUP BY. Rare terms are not scored, and the result proves that none could compete.
"""

import sys

from chdb.session import Session

path, kind, longest, *classes = sys.argv[1:]
LEAST_DOCUMENTS = 20
WORDS = {
    "latin": "tokens(lower(text))",
    "cyrillic": "tokens(lowerUTF8(text))",
    "english": "tokens(lower(text))",
    "chinese": """arrayFlatten(arrayMap(run -> if(lengthUTF8(run) = 1, [run], ngrams(run, 2)),
                                        splitByString('。', replaceAll(text, '，', '。'))))""",
}[kind]
PAIRS = "arrayMap((a, b) -> concat(a, ' ', b), arrayPopBack(words), arrayPopFront(words))"
# Every document has the empty term, whose counts are therefore the sizes of the classes.
TERMS = f"arrayConcat([''], words{f', {PAIRS}' if longest == '2' else ''})"
COUNT = f"""
CREATE TEMPORARY TABLE counts ENGINE = Memory AS
SELECT term, length(numbers) AS df, arrayReduce('countResample(1, {len(classes) + 1}, 1)', numbers) AS cells
FROM (
    SELECT term, groupArray(number) AS numbers
    FROM (SELECT toUInt8(indexOf({classes}, label)) AS number, {WORDS} AS words
          FROM file('{path}', JSONEachRow, 'label String, text String'))
    ARRAY JOIN arrayDistinct({TERMS}) AS term
    GROUP BY term HAVING length(numbers) >= {LEAST_DOCUMENTS})
SETTINGS max_bytes_ratio_before_external_group_by = 0
"""
SCORE = f"""
WITH (SELECT cells FROM counts WHERE term = '') AS sizes, toFloat64(arraySum(sizes)) AS total,
     sizes[number] AS size, n11 * total - df * size AS excess
SELECT {classes}[number] AS class, term, total * excess * excess / (df * (total - df) * size * (total - size)) AS score,
       n11, df - n11 AS n10,
       score > total * {LEAST_DOCUMENTS} * (total - size) / (size * (total - {LEAST_DOCUMENTS})) AS proven
FROM counts ARRAY JOIN cells AS n11, arrayEnumerate(cells) AS number
WHERE excess > 0 ORDER BY score DESC, term LIMIT 20 BY class
"""
session = Session()
session.query(COUNT)
rows = str(session.query(SCORE, "TSVWithNames"))
if "\t0\n" in rows:
    raise SystemExit("a term that was left out could compete")
print(rows, end="")
