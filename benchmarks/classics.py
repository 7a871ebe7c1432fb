"""Redraws the results on Reuters in the manual. Needs TERMSIFT_SHARED.

Usage: python -m benchmarks.classics [NAME...]
"""

import os
import sys
from pathlib import Path

import termsift
from benchmarks.harness import ROOT

SWEEPS = {
    "yang-pedersen": {
        "model": "knn,llsf",
        "measure": "mi,chi2,df,pmi",
        "top": "100,300,1000,2000,4000,all",
        "metric": "precision_11pt",
    },
    "naive-bayes": {
        "model": "multinomial-nb,bernoulli-nb",
        "measure": "mi,chi2,df",
        "top": "30,100,300,1000,3000,10000,all",
    },
    "reductions": {
        "model": "svm,knn",
        "reduce": "none,svd,cluster,forward,backward",
        "measure": "mi",
        "top": "10,30,100,300,all",
    },
}


def main() -> None:
    reuters = Path(os.environ["TERMSIFT_SHARED"], "data/reuters90")
    for name in sys.argv[1:] or SWEEPS:
        options = SWEEPS[name]
        trials = termsift.sweep(
            reuters / "train.jsonl",
            reuters / "test.jsonl",
            plot=ROOT / f"docs/{name}.png",
            overwrite=True,
            **options,
        )
        metric = options.get("metric", "micro_f1")
        print(
            trials.to_pandas()
            .pivot(index=["model", "reduce", "measure"], columns="features", values=metric)
            .round(3)
        )


if __name__ == "__main__":
    main()
