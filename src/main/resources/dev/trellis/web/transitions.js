// An HMM's transitions: a ring of few states with short names, and otherwise a table.
import { colour, count, percent } from "./format.js";
import { chip, empty, h, picture, table } from "./parts.js";

const [MOST_IN_A_RING, LONGEST_IN_A_RING, MOST_MOVES] = [8, 12, 3];

export function transitions({ states, transitions: matrix }) {
  if (matrix.length === 0) return empty(`${count(states.length)} states are too many to draw.`);
  if (states.length <= MOST_IN_A_RING && states.every((state) => state.length <= LONGEST_IN_A_RING)) return ring(states, matrix);
  const moves = (from) => matrix[from].map((probability, to) => ({ probability, to })).filter(({ probability, to }) => to !== from && probability > 0)
    .sort((a, b) => b.probability - a.probability).slice(0, MOST_MOVES).map(({ probability, to }) => h("div", null, `${states[to]} ${percent(probability)}`));
  return table(["State", "Stays", "Likeliest moves"], states.map((state, i) => ({ id: state, cells: [chip(state, i), percent(matrix[i][i]), moves(i)] })));
}

function ring(states, matrix) {
  const [width, height, radius] = [320, 290, states.length > 5 ? 20 : 27];
  const places = states.map((state, i) => {
    const angle = (2 * Math.PI * (i + 0.5)) / states.length + (states.length === 2 ? Math.PI / 2 : Math.PI);
    return states.length === 1 ? [width / 2, height / 2] : [width / 2 + 122 * Math.cos(angle), height / 2 + 104 * Math.sin(angle)];
  });
  const edges = matrix.flatMap((row, from) => row.map((p, to) => (from !== to && p >= 0.001 ? edge(places[from], places[to], radius, p, states.length <= 5) : null)));
  const nodes = places.map(([x, y], i) => h("g", null,
    h("title", null, `${states[i]}: stays with probability ${matrix[i][i]}`),
    h("circle", { cx: x, cy: y, r: radius, fill: `${colour(i)}33`, stroke: colour(i), "stroke-width": 3 }),
    h("text", { x, y: y + 4, "text-anchor": "middle" }, `${Math.round(100 * matrix[i][i])}%`),
    h("text", { x, y: y < height / 2 ? y - radius - 7 : y + radius + 16, "text-anchor": "middle", "font-weight": 600, class: "halo" }, states[i])));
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
  return h("g", null,
    h("path", { class: "edge", d: `M${start}Q${bendX},${bendY} ${end}`, "stroke-width": 0.8 + 4 * Math.sqrt(probability), "marker-end": "url(#arrow)" }),
    labelled ? h("text", { x: along(start[0], bendX, end[0]), y: along(start[1], bendY, end[1]) + 4, "text-anchor": "middle", class: "muted halo" }, percent(probability)) : null);
}
