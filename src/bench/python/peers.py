"""Builds hmmlearn's counterpart of a Trellis model file."""

import json

import numpy as np
from hmmlearn import hmm


def load(path, **settings):
    """Returns the model, set for plain maximum likelihood, and the file's content."""
    with open(path, encoding="utf-8") as file:
        document = json.load(file)
    (feature,) = document["features"]
    common = dict(
        n_components=len(document["states"]), implementation="scaling", init_params="", tol=-np.inf, **settings
    )
    spread = "full" if "covariances" in feature else "diag"
    kind = feature["type"]
    if kind == "categorical":
        model = hmm.CategoricalHMM(n_features=len(feature["symbols"]), **common)
    elif kind == "gaussian":
        model = hmm.GaussianHMM(covariance_type=spread, min_covar=0, covars_prior=0, covars_weight=0, **common)
    elif kind == "mixture":
        model = hmm.GMMHMM(n_mix=len(feature["weights"][0]), covariance_type=spread, **common)
    else:
        model = hmm.PoissonHMM(**common) if kind == "poisson" else hmm.MultinomialHMM(n_trials=20, **common)
    names = dict(
        probabilities="emissionprob_",
        means="means_",
        variances="covars_",
        covariances="covars_",
        weights="weights_",
        rates="lambdas_",
    )
    for key in names.keys() & feature.keys():
        setattr(model, names[key], np.array(feature[key], dtype=float))
    model.startprob_, model.transmat_ = (
        np.array(document["start"], dtype=float),
        np.array(document["transitions"], dtype=float),
    )
    return model, document
