"""Chi-square on Spark. Usage: sql|selector CORPUS

`sql` gives the top 20 terms per class. `selector` is Spark ML's, which gives 400 terms for all classes together.
"""

import sys

from pyspark.sql import SparkSession

method, path = sys.argv[1:]
builder = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.memory", "8g")
    .config("spark.ui.enabled", False)
)
spark = builder.config("spark.sql.shuffle.partitions", 8).getOrCreate()
spark.read.json(path, "label string, text string").createOrReplaceTempView("documents")
WORDS = "split(replace(replace(lower(text), ',', ''), '.', ''), ' ')"

if method == "sql":
    # The empty term stands for the document itself, so one pass gives the class sizes too.
    cells = f"""SELECT label, term, count(*) AS n11
                FROM (SELECT label, explode(array_union({WORDS}, array(''))) AS term FROM documents) GROUP BY ALL"""
    spark.sql(cells).localCheckpoint().createOrReplaceTempView("cells")
    rows = spark.sql("""
        WITH sizes AS (SELECT label, double(n11) AS size, double(sum(n11) OVER ()) AS total FROM cells WHERE term = ''),
        terms AS (SELECT *, sum(n11) OVER (PARTITION BY term) AS df FROM cells WHERE term <> ''),
        scored AS (
            SELECT /*+ BROADCAST(sizes) */ label, term, n11, df - n11 AS n10,
                   total * pow(n11 * total - df * size, 2) / (df * (total - df) * size * (total - size)) AS score
            FROM terms JOIN sizes USING (label) WHERE n11 * total > df * size),
        ranked AS (SELECT *, row_number() OVER (PARTITION BY label ORDER BY score DESC, term) AS rank FROM scored)
        SELECT label, term, score, n11, n10 FROM ranked WHERE rank <= 20
    """).collect()
    print("class", "term", "score", "n11", "n10", sep="\t")
    for row in rows:
        print(*row, sep="\t")
else:
    from pyspark.ml.feature import CountVectorizer, StringIndexer, UnivariateFeatureSelector

    words = spark.sql(f"SELECT label AS name, array_remove({WORDS}, '') AS words FROM documents")
    labelled = StringIndexer(inputCol="name", outputCol="label").fit(words).transform(words)
    vectoriser = CountVectorizer(inputCol="words", outputCol="features", binary=True, vocabSize=1 << 21).fit(
        labelled
    )
    selector = UnivariateFeatureSelector(outputCol="kept", selectionMode="numTopFeatures")
    selector.setFeatureType("categorical").setLabelType("categorical").setSelectionThreshold(400)
    print(len(selector.fit(vectoriser.transform(labelled)).selectedFeatures), "terms")
