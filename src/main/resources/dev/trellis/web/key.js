// One key, found by search and followed live.
import { sequence } from "./charts.js";
import { chip, count, el, empty, get, link, percent } from "./dom.js";

const MOST_EVENTS = 150;
const MOST_LINES = 8;

export function keyView(model, chosen) {
  const path = `models/${encodeURIComponent(model)}`;
  const suggestions = el("datalist", { id: "keys" });
  const input = el("input", { type: "search", list: "keys", placeholder: "Find a key", "aria-label": "Find a key", value: chosen ?? undefined });
  const [now, chart, note] = [el("span", { id: "now" }), el("div"), el("div", { class: "legend" })];
  let key = chosen;
  let seen = { sequence: null };

  input.addEventListener("change", () => (location.hash = link(model, input.value || undefined)));
  input.addEventListener("input", async () => {
    const found = await get(`${path}/keys?${new URLSearchParams({ prefix: input.value })}`).catch(() => null);
    suggestions.replaceChildren(...(found ?? []).map((value) => el("option", { value })));
  });

  /** The topics give only their latest records, so what has been seen is kept here. */
  function remember(history, current) {
    if (seen.sequence !== current) seen = { sequence: current, beliefs: new Map(), runs: new Map() };
    history.beliefs.filter((belief) => belief.sequence === current).forEach((belief) => seen.beliefs.set(belief.index, belief));
    history.decoded.filter((run) => run.sequence === current).forEach((run) => seen.runs.set(run.from, run));
    const beliefs = [...seen.beliefs.values()].sort((a, b) => a.index - b.index).slice(-MOST_EVENTS);
    const runs = [...seen.runs.values()].filter((run) => run.to >= (beliefs[0]?.index ?? 0));
    seen.beliefs = new Map(beliefs.map((belief) => [belief.index, belief]));
    seen.runs = new Map(runs.map((run) => [run.from, run]));
    return { beliefs, runs };
  }

  function show(states, open, history) {
    const latest = open ?? history.beliefs.at(-1);
    if (!latest) return clear(key === null ? "No key to follow yet." : "This key has no open sequence and no recent results.");
    if (open) history.beliefs.push(open);
    const { beliefs, runs } = remember(history, latest.sequence);
    const weight = (state) => beliefs.reduce((sum, belief) => sum + (Object.hasOwn(belief.probabilities, state) ? belief.probabilities[state] : 0), 0);
    const shown = states.length <= MOST_LINES ? states : states.map((state) => [state, weight(state)]).sort((a, b) => b[1] - a[1]).slice(0, MOST_LINES).map(([state]) => state);
    now.replaceChildren(el("b", {}, chip(latest.state, states.indexOf(latest.state))), ` ${percent(latest.probability)} after ${count(latest.index + 1)} events${open ? "" : "; the sequence has ended"}`);
    note.replaceChildren(...shown.map((state) => chip(state, states.indexOf(state))), el("span", { class: "muted" }, "Lines: belief at each event. Band: the final path, hatched where undecided."));
    sequence(chart, states, shown, beliefs, [...runs, ...(open?.undecided ?? []).map((stay) => ({ ...stay, open: true }))]);
  }

  function clear(message) {
    chart.chart?.destroy();
    chart.chart = null;
    now.replaceChildren();
    note.replaceChildren(empty(message));
  }

  return {
    body: el("div", {}, el("div", { class: "search" }, input, suggestions, now), chart, note),
    async update(details) {
      if (key === null) {
        key = (details.changes[0] ?? details.surprising[0])?.key ?? null;
        if (document.activeElement !== input) input.value = key ?? "";
      }
      if (key === null) return show(details.states, null, { beliefs: [] });
      const query = new URLSearchParams({ key });
      // In this order, the runs that were decided before the look-up have as a rule been committed too.
      const open = await get(`${path}/keys?${query}`);
      show(details.states, open, await get(`${path}/history?${query}`));
    },
  };
}
