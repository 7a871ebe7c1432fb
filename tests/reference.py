"""termsift's definitions in plain Python, sharing no code with it. Every engine is compared with this."""

import unicodedata
from collections import Counter
from fractions import Fraction
from itertools import groupby, pairwise

import mpmath
import regex

mpmath.mp.dps = 60

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
IGNORED = regex.compile(r"(?!\u200b)(?=[\u2065\U000e0000-\U000e0fff]|\P{Cn})\p{Default_Ignorable_Code_Point}")
MEASURES = ["chi2", "mi", "pmi", "df", "cf", "g2", "log-odds", "log-odds-z", "bns"]


def tokens(text):
    units = []  # [script, a letter or number with its marks], or a separator
    for character in text:
        category = "M" if character in "ﾞﾟ" or IGNORED.match(character) else unicodedata.category(character)[0]
        if category in "LN":
            units.append(["unspaced" if UNSPACED.match(character) else "spaced", character])
        elif category == "M" and units:
            units[-1][1] += character
        else:
            units.append([None, character])
    for script, group in groupby(units, lambda unit: unit[0]):
        run = [characters for _, characters in group]
        if script == "unspaced":
            yield from [first + second for first, second in pairwise(run)] or run
        elif script == "spaced" and len("".join(run)) <= 255:
            yield "".join(run)


def terms(text):
    folded = (unicodedata.normalize("NFKC", IGNORED.sub("", token)).casefold() for token in tokens(text))
    return [unicodedata.normalize("NFKC", regex.sub("[iı]\u0307+", "i", token)) for token in folded]


def count(documents, analyse=terms):
    """Documents and occurrences by (term, class), where the class None is the whole corpus."""
    present, occurrences = Counter(), Counter()
    for labels, text in documents:
        for term, times in Counter(analyse(text)).items():
            for label in {*labels, None}:
                present[term, label] += 1
                occurrences[term, label] += times
    return present, occurrences


def measure(name, n11, n10, n01, n00):
    n11, n10, n01, n00 = map(mpmath.mpf, (n11, n10, n01, n00))
    total, having, lacking, inside, outside = (
        n11 + n10 + n01 + n00,
        n11 + n10,
        n01 + n00,
        n11 + n01,
        n10 + n00,
    )
    if name == "chi2":
        margins = having * lacking * inside * outside
        return total * (n11 * n00 - n10 * n01) ** 2 / margins if margins else 0
    if name in ("mi", "g2"):
        cells = [
            (n11, having, inside),
            (n10, having, outside),
            (n01, lacking, inside),
            (n00, lacking, outside),
        ]
        nats = sum(cell * mpmath.log(cell * total / (row * column)) for cell, row, column in cells if cell)
        return 2 * nats if name == "g2" else nats / total / mpmath.log(2)
    if name == "pmi":
        return mpmath.log(n11 * total / (having * inside), 2)
    if name == "log-odds":
        return mpmath.log((n11 + 0.5) * (n00 + 0.5) / ((n10 + 0.5) * (n01 + 0.5)))
    if name == "log-odds-z":  # the prior has each term's own count in the corpus
        if not having or not lacking:
            return 0
        logits = [
            mpmath.log((y + having) / (n + total - y - having)) for y, n in ((n11, inside), (n10, outside))
        ]
        return (logits[0] - logits[1]) / mpmath.sqrt(1 / (n11 + having) + 1 / (n10 + having))
    if name == "bns":
        return abs(quantile(n11 / inside) - quantile(n10 / outside)) if outside else 0
    return n11


def quantile(rate):
    clipped = min(max(rate, mpmath.mpf("0.0005")), mpmath.mpf("0.9995"))
    return mpmath.sqrt(2) * mpmath.erfinv(2 * clipped - 1)


def rounded(value):
    return float(f"{float(value):.8e}") if abs(value) > 1e-40 else 0.0


def score(documents, measure_name="chi2", top=20, direction="positive", min_df=1, analyse=terms):
    """Visits every (term, class). `documents` is a list of (labels, text)."""
    present, occurrences = count(documents, analyse)
    sizes = Counter(label for labels, _ in documents for label in set(labels))
    frequencies = {term: n for (term, label), n in present.items() if label is None and n >= min_df}
    rows, known = [], {}
    for label, size in sorted(sizes.items()):
        scored = []
        for term, frequency in frequencies.items():
            n11 = present[term, label]
            cells = n11, frequency - n11, size - n11, len(documents) - size - frequency + n11
            excess = cells[0] * cells[3] - cells[1] * cells[2]
            sign = "positive" if excess > 0 else "negative" if excess < 0 else "none"
            if n11 == 0 and (top == "all" or measure_name in ("pmi", "df", "cf")):
                continue
            if measure_name in ("df", "cf") or direction in (sign, "both"):
                if cells not in known:
                    known[cells] = rounded(measure(measure_name, *cells))
                value = occurrences[term, label] if measure_name == "cf" else known[cells]
                scored.append((term, value, *cells, sign))
        scored.sort(key=lambda row: (-abs(row[1]), row[0]))
        kept = scored if top == "all" else scored[:top]
        rows += [(label, term, rank, *rest) for rank, (term, *rest) in enumerate(kept, 1)]
    return rows


def as_analysed(found):
    """For documents that have a list of terms in the place of a text."""
    return found


def without_copies(records):
    """Of (labels, text, group), the first by group and text."""
    in_order = sorted(records, key=lambda record: (record[2].encode(), record[1].encode()), reverse=True)
    return list(
        {
            (frozenset(labels), *terms(text)): (labels, text, group) for labels, text, group in in_order
        }.values()
    )


def without_passages(texts, length=6):
    """Each text's words, with None for each that lies in a run that three or more of them have."""
    words = list(map(terms, texts))
    runs = [[tuple(own[start : start + length]) for start in range(len(own) - length + 1)] for own in words]
    documents = Counter(run for own in runs for run in set(own))
    for own, own_runs in zip(words, runs, strict=True):
        for start, run in enumerate(own_runs):
            if documents[run] >= 3:
                own[start : start + length] = [None] * length
    return words


def ngrams(words, longest):
    spans = (words[start : start + n] for n in range(1, longest + 1) for start in range(len(words) - n + 1))
    return [" ".join(span) for span in spans if None not in span]


def documents_of(records, dedupe=None, group=False, longest=1):
    """From (labels, text, group) to (labels, terms). A record whose group is empty stays alone."""
    records = without_copies(records) if dedupe else records
    texts = [text for _, text, _ in records]
    documents = {}
    for number, words in enumerate(without_passages(texts) if dedupe == "passages" else map(terms, texts)):
        labels, _, name = records[number]
        key = (frozenset(labels), name) if group and name else number
        documents.setdefault(key, (labels, []))[1].extend(ngrams(words, longest))
    return list(documents.values())


SENTENCE_END = regex.compile(r"(?<!(?:^|[ .\n(])[A-Z])\.(?![A-Za-z0-9])|[!?…。！？؟۔।॥]|\n[\0- ]*\n")


def phrases(text, function_words, dropped=()):
    found = []
    for sentence in SENTENCE_END.split(text):
        for phrase in ngrams([None if word in dropped else word for word in terms(sentence)], 5):
            ends = regex.sub(r"\b(?:can|don|doesn|isn|won) t\b", "not", phrase).split()
            if not {ends[0], ends[-1]} & function_words:
                found.append(phrase)
    return found


def folded(rows):
    """Of one class's positive rows in order, as `score` gives them. Each that is left ends with what it covers."""

    def are_close(one, other):
        return 4 * min(one[4], other[4]) >= 3 * max(one[4], other[4])

    def are_linked(one, other):
        return (f" {one[1]} " in f" {other[1]} " or f" {other[1]} " in f" {one[1]} ") and are_close(
            one, other
        )

    clusters = []
    for row in rows:
        linked = [cluster for cluster in clusters if any(are_linked(row, member) for member in cluster)]
        clusters = [cluster for cluster in clusters if cluster not in linked]
        clusters.append(sorted([row, *(member for cluster in linked for member in cluster)], key=rows.index))
    shown = []
    for cluster in clusters:
        longest = max(
            (row for row in cluster if are_close(row, cluster[0])), key=lambda row: row[1].count(" ")
        )
        shown.append((*longest, ", ".join(row[1] for row in cluster if row != longest)))
    shown.sort(key=lambda row: (-abs(row[3]), -row[1].count(" "), row[1]))
    return [(*row[:2], rank, *row[3:]) for rank, row in enumerate(shown, 1)]


def phrase_scores(documents, function_words, top=20, dropped=()):
    """The best 200 rows of a class are folded, or ten for each that is wanted; four times as many if too few remain."""
    rows = score(documents, top="all", analyse=lambda text: phrases(text, function_words, dropped))
    result = []
    for _, own in groupby(rows, lambda row: row[0]):
        own, depth = list(own), max(200, 10 * top)
        while len(shown := folded(own[:depth])) < top and depth <= len(own):
            depth *= 4
        result += shown[:top]
    return result


def stratified_tables(documents, term, label, against=None):
    """(n11, n10, n01, n00) in each stratum. `documents` are (labels, terms, stratum)."""
    tables = {}
    for labels, found, stratum in documents:
        table = tables.setdefault(stratum, [0, 0, 0, 0])
        table[2 * (term not in found)] += label in labels
        table[2 * (term not in found) + 1] += against in labels if against else label not in labels
    return list(tables.values())


def score_within(documents, top=20, direction="positive", against=None):
    """Cochran, Mantel and Haenszel."""
    documents = [(labels, set(terms(text)), stratum) for labels, text, stratum in documents]
    rows = []
    for label in sorted({label for labels, _, _ in documents for label in labels} - {against}):
        scored = []
        for term in set().union(*(found for _, found, _ in documents)):
            tables, excess, variance = stratified_tables(documents, term, label, against), 0, 0
            for a, b, c, d in tables:
                if (total := a + b + c + d) > 1:
                    excess += a - Fraction((a + b) * (a + c), total)
                    variance += Fraction((a + b) * (c + d) * (a + c) * (b + d), total**2 * (total - 1))
            cells = list(map(sum, zip(*tables, strict=True)))
            sign = "positive" if excess > 0 else "negative" if excess < 0 else "none"
            if direction in (sign, "both") and (cells[0] or (cells[1] and top != "all")):
                scored.append((term, rounded(excess**2 / variance) if variance else 0, *cells, sign))
        scored.sort(key=lambda row: (-row[1], row[0]))
        rows += [
            (label, term, rank, *rest)
            for rank, (term, *rest) in enumerate(scored, 1)
            if top == "all" or rank <= top
        ]
    return rows


def q_values(p_values):
    """Benjamini and Hochberg: for each p, the least m·p'/rank of any p' that is no lower."""
    rank = {p: number for number, p in enumerate(sorted(p_values), 1)}
    return [min(1, *(len(p_values) * other / rank[other] for other in rank if other >= p)) for p in p_values]


def trend(documents, top=20):
    """N·r² for (place in time, text). Rows are term, rank, score and direction."""
    size, found = len(documents), [set(terms(text)) for _, text in documents]
    mean = Fraction(sum(place for place, _ in documents), size)
    spread = sum((place - mean) ** 2 for place, _ in documents)
    lists = {"rising": [], "falling": []}
    for term in set().union(*found):
        places = [place for (place, _), own in zip(documents, found, strict=True) if term in own]
        if excess := sum(place - mean for place in places):
            r_squared = excess**2 / (spread * Fraction(len(places) * (size - len(places)), size))
            lists["rising" if excess > 0 else "falling"].append((-rounded(size * r_squared), term))
    return [
        (term, rank, -value, direction)
        for direction, scored in lists.items()
        for rank, (value, term) in enumerate(sorted(scored)[:top], 1)
    ]
