"""Fits each of hmmlearn's models, exports it, and checks that `trellis decode` gives hmmlearn's score and path."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from hmmlearn import hmm

sys.path.insert(0, "examples")
from from_hmmlearn import export


def log_probability(model, events, path):
    emissions = model._compute_log_likelihood(events)[np.arange(len(path)), path]
    return np.log(model.startprob_[path[0]]) + np.log(model.transmat_[path[:-1], path[1:]]).sum() + emissions.sum()


random = np.random.default_rng(1)
regime = np.repeat(random.integers(0, 3, 20), 15)
numbers = random.normal(size=(300, 2)) @ [[1, 0.5], [0, 1]] + 4 * regime[:, None]
common = dict(n_components=3, n_iter=5, random_state=1)
cases = {
    "categorical": (hmm.CategoricalHMM(**common), (regime + random.integers(0, 2, 300))[:, None]),
    "poisson": (hmm.PoissonHMM(**common), random.poisson(1 + 5 * regime[:, None], (300, 2))),
    "multinomial": (hmm.MultinomialHMM(n_trials=9, **common), random.multinomial(9, (np.eye(3)[regime] + 1) / 4)),
}
for spread in ("spherical", "diag", "full", "tied"):
    cases[f"gaussian-{spread}"] = hmm.GaussianHMM(covariance_type=spread, **common), numbers
    cases[f"mixture-{spread}"] = hmm.GMMHMM(n_mix=2, covariance_type=spread, **common), numbers

with tempfile.TemporaryDirectory() as folder:
    for name, (model, events) in cases.items():
        file = Path(folder, f"{name}.json")
        export(model.fit(events), file)
        lines = [[f"x{i}" for i in range(events.shape[1])], *events.tolist()]
        table = "".join(",".join(map(str, line)) + "\n" for line in lines)
        done = subprocess.run(["bin/trellis", "decode", file, "-"], input=table, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        rows = list(csv.DictReader(done.stdout.splitlines()))
        assert np.isclose(float(rows[-1]["logLikelihood"]), model.score(events), rtol=1e-9, atol=0), name
        # By probability, because equal events in a row can make two paths tie.
        path = np.array([int(row["decoded"].removeprefix("s")) for row in rows])
        assert np.isclose(log_probability(model, events, path), model.decode(events)[0], rtol=1e-12, atol=0), name
        print("ok", name)
