"""Each occurrence of a word between the five tokens on either side, in ClickHouse. Usage: CORPUS WORD

It tokenises only the documents that a fast search finds, knows only ASCII's letter case, and shows no punctuation.
"""

import sys

from chdb.session import Session

path, word = sys.argv[1:]
QUERY = f"""
SELECT label AS class, arrayStringConcat(arraySlice(words, greatest(1, place - 5), least(5, place - 1)), ' ') AS left,
       words[place] AS match, arrayStringConcat(arraySlice(words, place + 1, 5), ' ') AS right
FROM (SELECT label, tokens(text) AS words FROM file('{path}', JSONEachRow, 'label String, text String')
      WHERE hasTokenCaseInsensitive(text, '{word}'))
ARRAY JOIN arrayFilter(place -> lower(words[place]) = '{word}', arrayEnumerate(words)) AS place
"""
sys.stdout.buffer.write(Session().query(QUERY, "TSVWithNames").bytes())
