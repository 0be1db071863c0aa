"""Score `check_backprop` on model-written, model-labelled networks, such as those in networks/.

    cd tests; python -m checker.scoring_networks FILE [WORDS]

The format is that of faults/. Each program defines `gradients`, `loss`, `weights` and `data`.
"""

import sys
from collections import Counter
from pathlib import Path

from checker.scoring import samples

from nncourse.exercises import check_backprop

NETWORKS = Path(__file__).with_name("networks")


def verdict_on(sample):
    names = sample._replace(exercise="gradients").answer().__globals__
    return check_backprop(names["gradients"], names["loss"], names["weights"], *names["data"])


def outcome(sample, verdict):
    """Here only a line counts, since the symptoms have names too."""
    return sample.outcome(verdict).replace("cause named", "evidence only")


if __name__ == "__main__":
    counts = Counter()
    for sample in samples(Path(sys.argv[1])):
        if not sys.argv[2:] or any(words in sample.cause for words in sys.argv[2:]):
            verdict = verdict_on(sample)
            counts[outcome(sample, verdict)] += 1
            print(sample.exercise, sample.cause, outcome(sample, verdict), sep=" | ", flush=True)
            if outcome(sample, verdict) not in ("passed", "faulty line"):
                print(sample.faulty, verdict, sep="\n", end="\n\n")
    print(dict(counts))
