"""What the kernels give, in forms that can be compared with plain Python's."""

from itertools import pairwise

from termsift import TermsiftError
from termsift.analysis import Analyser, Encoder
from termsift.arrays import Texts
from termsift.reading.audit import Audit


def kernel_terms(documents, instructions=None):
    encoder = Encoder(Analyser(), instructions=instructions)
    ids, offsets = encoder.encode([Texts.of(documents)])
    names = encoder.texts().strings()
    return [[names[index] for index in ids[start:end]] for start, end in pairwise(offsets)]


def contents(batches):
    documents, audit = [], Audit()
    for batch in batches:
        audit.add(batch.audit)
        for index, code in enumerate(batch.label_codes):
            fields = (data[offsets[index] : offsets[index + 1]].tobytes() for data, offsets in batch.fields)
            documents.append(repr((batch.labels[code], [field.split() for field in fields])))
    return sorted(documents), audit.problems, [survey.missing for survey in audit.surveys.values()]


def outcome(parse):
    try:
        batches = parse()
    except TermsiftError as error:
        return str(error)
    links, nodes = [], set()
    for batch in batches:
        sources, targets = batch.sources.to_arrow().to_pylist(), batch.targets.to_arrow().to_pylist()
        links += zip(
            sources, targets, [1] * len(sources) if batch.weights is None else batch.weights, strict=True
        )
        nodes.update(batch.nodes.to_arrow().to_pylist())
    return sorted(links), nodes
