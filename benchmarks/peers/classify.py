"""Prints the share of test documents whose best class is true. Usage: fasttext|omikuji TRAIN TEST"""

import os
import sys
import tempfile
from itertools import pairwise

PREFIX = "__label__"


def fasttext(train, test):
    """Its default of five passes at a rate of 0.1 learns little, so it gets the rate of its own tutorial."""
    import fasttext

    model = fasttext.train_supervised(train, lr=1.0, thread=os.cpu_count(), verbose=0)
    return model.test(test)[1]


def omikuji(train, test):
    import omikuji
    from sklearn.feature_extraction.text import TfidfVectorizer

    (labels, texts), (truth, new_texts) = read(train), read(test)
    vectoriser, classes = TfidfVectorizer(sublinear_tf=True), sorted(set().union(*labels))
    features, number = vectoriser.fit_transform(texts), {name: index for index, name in enumerate(classes)}
    with tempfile.NamedTemporaryFile("w") as file:
        print(*features.shape, len(classes), file=file)
        for own, pairs in zip(labels, rows_of(features), strict=True):
            print(
                ",".join(str(number[name]) for name in own),
                *(f"{column}:{value:.5f}" for column, value in pairs),
                file=file,
            )
        file.flush()
        model = omikuji.Model.train_on_data(file.name)
    best = (model.predict(pairs, top_k=1) for pairs in rows_of(vectoriser.transform(new_texts)))
    return sum(classes[found[0][0]] in own for found, own in zip(best, truth, strict=True)) / len(truth)


def read(path):
    with open(path) as file:
        lines = [line.split() for line in file]
    labels = [{word for word in words if word.startswith(PREFIX)} for words in lines]
    return labels, [" ".join(words[len(own) :]) for own, words in zip(labels, lines, strict=True)]


def rows_of(matrix):
    pairs = list(zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True))
    return (pairs[start:end] for start, end in pairwise(matrix.indptr))


print({"fasttext": fasttext, "omikuji": omikuji}[sys.argv[1]](*sys.argv[2:]))
