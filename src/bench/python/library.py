"""Times a Python peer on what the benchmark left in a folder, and prints nanoseconds for each event."""

import json
import sys
import time
from pathlib import Path

import numpy as np


def best(work):
    """The quickest of up to five runs, within about three seconds."""
    times = []
    while len(times) < 5 and sum(times) < 3e9:
        start = time.perf_counter_ns()
        work()
        times.append(time.perf_counter_ns() - start)
    return min(times)


def hmm_and_events(folder, **settings):
    from peers import load

    model, document = load(folder / "model.json", **settings)
    (feature,) = document["features"]
    events = np.fromfile(folder / "events.bin", ">f8").reshape(-1, len(feature["fields"]))
    return model, events.astype(float if "means" in feature else int)


def decode(folder):
    model, events = hmm_and_events(folder)
    return (
        best(lambda: model.score(events)) / len(events),
        best(lambda: model.decode(events)) / len(events),
        model.score(events),
    )


def train(folder, length):
    iterations = 3
    model, events = hmm_and_events(folder, n_iter=iterations)
    lengths = [len(events[at : at + int(length)]) for at in range(0, len(events), int(length))]
    return (best(lambda: model.fit(events, lengths)) / iterations / len(events),)


def network(folder):
    import pyagrum as gum

    document, events = (json.loads((folder / name).read_text("utf-8")) for name in ("model.json", "evidence.json"))
    net, names = gum.BayesNet(), list(document["variables"])
    for name, states in document["variables"].items():
        net.add(gum.LabelizedVariable(name, name, len(states)))
    for factor in document["factors"]:
        *parents, child = factor["scope"]
        for parent in reversed(parents):
            net.addArc(parent, child)
        net.cpt(child).fillWith([float(p) for p in factor["table"]])
    engine = gum.LazyPropagation(net)
    engine.setNumberOfThreads(1)

    def answer_all():
        for event in events:
            engine.setEvidence({name: state for name, state in zip(names, event) if state >= 0})
            engine.makeInference()
            for name in names:
                engine.posterior(name)

    return (best(answer_all) / len(events),)


def ising(folder, side):
    """The same graph in whole numbers, as SciPy needs: beta 1 and eta 2.1, times ten. Building it is not timed."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import maximum_flow

    pixels = np.fromfile(folder / "pixels.bin", np.int8)
    cells = np.arange(len(pixels)).reshape(int(side), -1)
    source, sink = len(pixels), len(pixels) + 1
    one = np.concatenate([cells[:, :-1].ravel(), cells[:-1].ravel()])
    other = np.concatenate([cells[:, 1:].ravel(), cells[1:].ravel()])
    tails = np.concatenate([one, other, np.where(pixels > 0, source, cells.ravel())])
    heads = np.concatenate([other, one, np.where(pixels > 0, cells.ravel(), sink)])
    room = np.concatenate([np.full(2 * len(one), 10), np.full(len(pixels), 21)]).astype(np.int32)
    graph = coo_array((room, (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1)).tocsr()
    return (best(lambda: maximum_flow(graph, source, sink)),)


if __name__ == "__main__":
    work = dict(decode=decode, train=train, network=network, ising=ising)[sys.argv[1]]
    print(*work(Path(sys.argv[2]), *sys.argv[3:]))
