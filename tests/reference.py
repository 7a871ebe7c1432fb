"""termsift's definitions in plain Python, sharing no code with it. Every engine is compared with this."""

import unicodedata
from collections import Counter
from itertools import groupby, pairwise

import mpmath
import regex

mpmath.mp.dps = 60

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
IGNORED = regex.compile(r"(?!\u200b)(?=[\u2065\U000e0000-\U000e0fff]|\P{Cn})\p{Default_Ignorable_Code_Point}")
MEASURES = ["chi2", "mi", "pmi", "df", "cf", "g2", "log-odds", "bns"]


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
