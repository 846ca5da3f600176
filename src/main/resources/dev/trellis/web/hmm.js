// An HMM: its states and transitions, its keys, and what has just happened to them.
import { bars, card, chip, clock, colour, count, el, empty, link, percent, picture, pixels, short, svg, table } from "./dom.js";
import { keyView } from "./key.js";

const MOST_IN_A_RING = 8;
const MOST_BARS = 12;

export function hmmView(name, chosenKey) {
  const [graph, keys, changes, surprising] = [el("div"), el("div"), el("div"), el("div")];
  const key = keyView(name, chosenKey);
  return {
    cards: [
      card("One key, live", "two", key.body),
      card("States and transitions", "", graph),
      card("Keys in each state", "", keys),
      card("Latest changes", "", changes),
      card("Most surprising keys", "", surprising),
    ],
    async update(model) {
      const state = (which) => chip(which, model.states.indexOf(which));
      const toKey = (record) => el("a", { href: link(name, record.key) }, record.key);
      graph.replaceChildren(transitions(model));
      keys.replaceChildren(keysByState(model));
      changes.replaceChildren(table(["Time", "Key", "From", "To"],
        model.changes.map((change) => [clock(change.time), toKey(change), change.previous === null ? "–" : state(change.previous), state(change.state)]),
        "No state has reached the model's confidence yet."));
      surprising.replaceChildren(table(["Time", "Key", "State", "Surprise"],
        model.surprising.map((belief) => [clock(belief.time), toKey(belief), state(belief.state), (belief.surprise / belief.count).toFixed(1)]),
        "No beliefs yet."));
      await key.update(model);
    },
  };
}

function keysByState(model) {
  const entries = Object.entries(model.keys);
  const total = entries.reduce((sum, [, keys]) => sum + keys, 0);
  if (total === 0) return empty("No open sequences. Send events with ", el("code", {}, `trellis send ${model.name} FILE`));
  const shown = entries.sort((a, b) => b[1] - a[1]).slice(0, MOST_BARS).sort((a, b) => model.states.indexOf(a[0]) - model.states.indexOf(b[0]));
  return el("div", {},
    el("div", { class: "figure" }, count(total), el("small", {}, total === 1 ? "open sequence" : "open sequences")),
    bars(shown.map(([name, keys]) => ({ name, share: keys / total, text: count(keys), colour: model.states.indexOf(name) }))));
}

function transitions({ states, transitions: matrix }) {
  const size = states.length;
  if (matrix.length === 0) return empty(`${count(size)} states are too many to draw.`);
  if (size <= MOST_IN_A_RING) return ring(states, matrix);
  return el("div", {},
    pixels(size, size, (cell) => [0, 114, 178, 255 * Math.sqrt(matrix[Math.floor(cell / size)][cell % size])]),
    el("p", { class: "muted" }, "A row for each state that a key moves from. Stronger is likelier."));
}

function ring(states, matrix) {
  const [width, height, radius] = [400, 320, states.length > 5 ? 20 : 27];
  const places = states.map((state, i) => {
    const angle = (2 * Math.PI * (i + 0.5)) / states.length + (states.length === 2 ? Math.PI / 2 : Math.PI);
    return states.length === 1 ? [width / 2, height / 2] : [width / 2 + 160 * Math.cos(angle), height / 2 + 122 * Math.sin(angle)];
  });
  const edges = matrix.flatMap((row, from) => row.map((p, to) => (from !== to && p >= 0.001 ? edge(places[from], places[to], radius, p, states.length <= 5) : null)));
  const nodes = places.map(([x, y], i) => svg("g", {},
    svg("title", {}, `${states[i]}: stays with probability ${matrix[i][i]}`),
    svg("circle", { cx: x, cy: y, r: radius, fill: `${colour(i)}33`, stroke: colour(i), "stroke-width": 3 }),
    svg("text", { x, y: y + 4, "text-anchor": "middle" }, `${Math.round(100 * matrix[i][i])}%`),
    svg("text", { x, y: y < height / 2 ? y - radius - 7 : y + radius + 16, "text-anchor": "middle", "font-weight": 600, class: "halo" }, short(states[i], 14))));
  return picture(width, height, "States, each with its probability of staying, and the moves between them", edges, nodes);
}

/** An arrow that bends to its right, so that the two directions between two states stay apart. */
function edge([x1, y1], [x2, y2], radius, probability, labelled) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [bendX, bendY] = [(x1 + x2) / 2 + (30 * (y1 - y2)) / length, (y1 + y2) / 2 + (30 * (x2 - x1)) / length];
  const rim = (x, y) => {
    const share = (radius + 3) / Math.hypot(bendX - x, bendY - y);
    return [x + (bendX - x) * share, y + (bendY - y) * share];
  };
  const [start, end] = [rim(x1, y1), rim(x2, y2)];
  const along = (from, bend, to) => 0.42 * from + 0.46 * bend + 0.12 * to;
  return svg("g", {},
    svg("path", { class: "edge", d: `M${start}Q${bendX},${bendY} ${end}`, "stroke-width": 0.8 + 4 * Math.sqrt(probability), "marker-end": "url(#arrow)" }),
    labelled ? svg("text", { x: along(start[0], bendX, end[0]), y: along(start[1], bendY, end[1]) + 4, "text-anchor": "middle", class: "muted halo" }, percent(probability)) : null);
}
