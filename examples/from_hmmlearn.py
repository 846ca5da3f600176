"""Writes a fitted hmmlearn model as a Trellis model file.

from from_hmmlearn import export
export(model, "pumps.json", fields=["temperature", "vibration"], states=["idle", "running"])
"""

import json
from pathlib import Path

import numpy as np
from hmmlearn import hmm


def export(model, path, fields=None, states=None, symbols=None, name=None):
    """Saves a CategoricalHMM, GaussianHMM, GMMHMM, PoissonHMM or MultinomialHMM as JSON.

    `fields` names the columns of X, `states` the components, and `symbols` a categorical model's codes.
    They default to x0, x1, ..., to s0, s1, ..., and to 0, 1, ... The model's name defaults to the file's.
    """
    feature, width = _feature(model, symbols)
    document = {
        "name": name or Path(path).stem,
        "kind": "hmm",
        "states": _names(states, model.n_components, "s", "states"),
        "start": model.startprob_,
        "transitions": _rows(model.transmat_),
        "features": [{"fields": _names(fields, width, "x", "fields"), **feature}],
    }
    text = json.dumps(document, default=lambda array: array.tolist(), allow_nan=False)
    Path(path).write_text(text + "\n", encoding="utf-8")


def _names(given, count, prefix, what):
    names = [f"{prefix}{i}" for i in range(count)] if given is None else [str(name) for name in given]
    if len(names) != count:
        raise ValueError(f"the model has {count} {what}, but {len(names)} names were given")
    return names


def _rows(table):
    """hmmlearn leaves a row of zeros for a state that it never saw. Any distribution will do there."""
    table = np.asarray(table, dtype=float)
    return np.where(table.sum(axis=1, keepdims=True) == 0, 1 / table.shape[1], table)


def _feature(model, symbols):
    if isinstance(model, hmm.CategoricalHMM):
        table = _rows(model.emissionprob_)
        codes = _names(symbols, table.shape[1], "", "symbols")
        return {"type": "categorical", "symbols": codes, "probabilities": table}, 1
    if isinstance(model, hmm.MultinomialHMM):
        table = _rows(model.emissionprob_)
        return {"type": "multinomial", "probabilities": table}, table.shape[1]
    if isinstance(model, hmm.PoissonHMM):
        return {"type": "poisson", "rates": model.lambdas_}, np.shape(model.lambdas_)[1]
    if isinstance(model, hmm.GaussianHMM):
        # The public covars_ is made of full matrices, and for spherical ones has the wrong number of them.
        return {"type": "gaussian", **_gaussian(model, model._covars_)}, np.shape(model.means_)[-1]
    if isinstance(model, hmm.GMMHMM):
        mixture = {"type": "mixture", "weights": model.weights_, **_gaussian(model, model.covars_)}
        return mixture, np.shape(model.means_)[-1]
    raise TypeError(f"Trellis has no counterpart to {type(model).__name__}")


def _gaussian(model, spread):
    means, spread = np.asarray(model.means_, dtype=float), np.asarray(spread, dtype=float)
    if model.covariance_type in ("diag", "spherical"):
        variances = spread.reshape(*means.shape[:-1], -1)
        return {"means": means, "variances": np.broadcast_to(variances, means.shape)}
    if model.covariance_type == "tied":
        spread = np.expand_dims(spread, -3)
    return {"means": means, "covariances": np.broadcast_to(spread, (*means.shape, means.shape[-1]))}
