"""Complement Naive Bayes from text to predictions, in scikit-learn. Usage: TRAIN TEST"""

import json
import sys

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import ComplementNB


def read(path):
    with open(path, "rb") as lines:
        return zip(*((record["label"], record["text"]) for record in map(json.loads, lines)), strict=True)


(labels, texts), (_, new_texts) = map(read, sys.argv[1:])
vectoriser = CountVectorizer(token_pattern="[a-z]+")
model = ComplementNB().fit(vectoriser.fit_transform(texts), labels)
print("class", *model.predict(vectoriser.transform(new_texts)), sep="\n")
