"""The top 20 terms per class by chi-square, in Polars. Usage: CORPUS latin|english|cyrillic|chinese

It is told the script, and uses the cheapest pattern that gives the right answer on that corpus.
"""

import sys

import polars as pl

path, kind = sys.argv[1:]
text = pl.col("text")
if kind == "chinese":
    # Overlapping pairs are the pairs from each run's first character and those from its second.
    shifted = text.str.replace_all("(^|[，。])[^，。]", "。")
    alone = ("。" + text.str.replace_all("[，。]", "。。") + "。").str.extract_all("。[^。]。")
    pairs = [each.str.extract_all("[^，。]{2}") for each in (text, shifted)]
    terms = pl.concat_list(*pairs, alone.list.eval(pl.element().str.slice(1, 1)))
elif kind == "english":
    terms = text.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+")
else:
    terms = text.str.to_lowercase().str.replace_all(",", "", literal=True)
    terms = terms.str.replace_all(".", "", literal=True).str.split(" ")

documents = pl.scan_ndjson(path, schema={"label": pl.Categorical, "text": pl.String})
sizes = documents.group_by("label").agg(size=pl.len()).with_columns(total=pl.col("size").sum())
cells = (
    documents.select("label", term=terms.list.unique())
    .explode("term")
    .filter(pl.col("term") != "")
    .group_by("term", "label")
    .agg(n11=pl.len())
)
n11, df, size, total = (pl.col(name).cast(pl.Float64) for name in ("n11", "df", "size", "total"))
excess = n11 * total - df * size
best = (
    cells.join(cells.group_by("term").agg(df=pl.col("n11").sum()), on="term")
    .join(sizes, on="label")
    .filter(excess > 0)
    .with_columns(score=total * excess**2 / (df * (total - df) * size * (total - size)))
    .group_by("label")
    .agg(pl.col("term", "score", "n11", "df").top_k_by(["score", "term"], 20, reverse=[False, True]))
    .explode("term", "score", "n11", "df")
    .select(pl.col("label").alias("class"), "term", "score", "n11", n10=pl.col("df") - pl.col("n11"))
)
sys.stdout.write(best.collect(engine="streaming").write_csv(separator="\t"))
