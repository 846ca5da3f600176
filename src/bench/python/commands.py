"""What `trellis decode`, `train` and `classify` do, with pandas and hmmlearn or scikit-learn."""

import json
import sys

import numpy as np
import pandas as pd


def decode(model_file, events_file):
    from hmmlearn import _hmmc
    from peers import load

    model, document = load(model_file)
    events = pd.read_csv(events_file)
    values = events[document["features"][0]["fields"]].to_numpy()
    index, decoded, filtered = (np.empty(len(events), int) for _ in range(3))
    probability, total, surprise = (np.empty(len(events)) for _ in range(3))
    for rows in events.groupby("key").indices.values():
        # hmmlearn has no public filter, so this calls its compiled passes, on emissions worked out once.
        logs = model._compute_log_likelihood(values[rows])
        _, alpha, scales = _hmmc.forward_scaling(model.startprob_, model.transmat_, np.exp(logs))
        decoded[rows] = _hmmc.viterbi(model.startprob_, model.transmat_, logs)[1]
        index[rows], filtered[rows], probability[rows] = np.arange(len(rows)), alpha.argmax(1), alpha.max(1)
        surprise[rows] = np.log(scales)
        total[rows] = -np.cumsum(surprise[rows])
    names = np.array(document["states"], dtype=object)
    columns = dict(
        key=events["key"], index=index, time="", decoded=names[decoded], exact="true", filtered=names[filtered]
    )
    pd.DataFrame(columns | dict(filteredProbability=probability, logLikelihood=total, surprise=surprise)).to_csv(
        sys.stdout, index=False
    )


def train(model_file, events_file, iterations):
    from peers import load

    model, document = load(model_file, n_iter=int(iterations))
    events = pd.read_csv(events_file)
    groups = list(events.groupby("key").indices.values())
    model.fit(
        events[document["features"][0]["fields"]].to_numpy()[np.concatenate(groups)], [len(rows) for rows in groups]
    )
    fitted = dict(start=model.startprob_, transitions=model.transmat_, means=model.means_, variances=model._covars_)
    json.dump(fitted, sys.stdout, default=np.ndarray.tolist)


def classify(train_file, events_file):
    from sklearn.naive_bayes import GaussianNB

    labelled, events = pd.read_csv(train_file), pd.read_csv(events_file)
    fields = [column for column in events if column != "key"]
    model = GaussianNB(var_smoothing=0).fit(labelled[fields], labelled["label"])
    probabilities = model.predict_proba(events[fields])
    columns = {
        "key": events["key"],
        "index": events.groupby("key").cumcount(),
        "class": model.classes_[probabilities.argmax(1)],
    }
    columns |= {f"p:{name}": probabilities[:, i] for i, name in enumerate(model.classes_)}
    pd.DataFrame(columns).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    dict(decode=decode, train=train, classify=classify)[sys.argv[1]](*sys.argv[2:])
