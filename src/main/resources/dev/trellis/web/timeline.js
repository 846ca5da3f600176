// Puts a key's beliefs, path, readings and alerts on one axis.
const MOST_EVENTS = 300;

const byIndex = (a, b) => a.index - b.index;

/** Runs of one stay are joined. The undecided stays follow, less what has been decided since they were asked for. */
function staysOf(runs, undecided) {
  const final = new Map();
  for (const run of runs.filter(({ from, to }) => to >= from).sort((a, b) => a.from - b.from)) {
    final.set(run.sinceIndex, { state: run.state, from: run.sinceIndex, to: run.to, since: run.since });
  }
  const decided = [...final.values()].at(-1)?.to ?? -1;
  return [...final.values(), ...undecided.filter(({ to }) => to > decided).map((stay) => ({ ...stay, from: Math.max(stay.from, decided + 1), open: true }))];
}

/** An input record does not know its place in the sequence, so readings are counted back from the latest result. */
function readingsOf(records, latest) {
  return records.filter(({ time }) => time <= latest.time).slice(0, latest.index + 1).map((reading, back) => ({ ...reading, index: latest.index - back })).reverse();
}

/** The time of an event: as a result gives it, or else as its reading does, or else that of the next known event. */
function timesOf(beliefs, stays, readings) {
  const starts = stays.filter(({ open }) => !open).map(({ from, since }) => ({ index: from, time: since }));
  const known = [...new Map([...readings, ...starts, ...beliefs].map(({ index, time }) => [index, { index, time }])).values()].sort(byIndex);
  return { known, timeOf: (index) => (known.find((event) => event.index >= index) ?? known.at(-1)).time };
}

/** A point without probabilities breaks the lines where beliefs have not been read, so that none is made up. */
function withBreaks(beliefs) {
  const followsAGap = (belief, i) => i > 0 && belief.index - beliefs[i - 1].index > (belief.count ?? Infinity);
  return beliefs.flatMap((belief, i) => (followsAGap(belief, i) ? [{ x: (beliefs[i - 1].x + belief.x) / 2, probabilities: null }, belief] : [belief]));
}

/** The current sequence's last events, each with its `x`. Null if nothing is known of the key. */
export function timelineOf(open, history) {
  const records = (name) => history?.[name].records ?? [];
  const sequence = (open ?? records("beliefs")[0])?.sequence;
  if (sequence === undefined) return null;
  const current = (name) => records(name).filter((record) => record.sequence === sequence);
  const all = [...new Map([...(open ? [open] : []), ...current("beliefs")].map((belief) => [belief.index, belief])).values()].sort(byIndex);
  const latest = all.at(-1);
  const stays = staysOf(current("decoded"), open?.undecided ?? []);
  const readings = readingsOf(records("readings"), latest);
  const { known, timeOf } = timesOf(all, stays, readings);
  const first = Math.max(latest.index - MOST_EVENTS + 1, Math.min(known[0].index, stays[0]?.from ?? Infinity));
  const shown = known.filter(({ index }) => index >= first);
  // The rows of a batch without times all have one time, and would be drawn on one spot.
  const timed = new Set(shown.map(({ time }) => time)).size > shown.length / 2;
  const x = timed ? timeOf : (index) => index;
  const step = (x(latest.index) - x(first)) / Math.max(1, latest.index - first) || (timed ? 10_000 : 1);
  const placed = (events) => events.filter(({ index }) => index >= first).map((event) => ({ ...event, x: timed ? event.time : event.index })).sort((a, b) => a.x - b.x);
  const end = (stay) => (stay.to >= latest.index ? x(latest.index) + step : x(stay.to + 1));
  return {
    latest,
    timed,
    range: [x(first), x(latest.index) + step],
    beliefs: withBreaks(placed(all)),
    readings: placed(readings),
    alerts: placed(current("alerts")),
    stays: stays.filter(({ to }) => to >= first).map((stay) => ({ ...stay, since: timeOf(stay.from), start: x(stay.from), end: end(stay) })),
  };
}
