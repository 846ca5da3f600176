// A network with its latest marginals, and a frame before and after it was restored.
import { card, clock, colour, el, empty, percent, picture, pixels, short, svg } from "./dom.js";

const [BOX_WIDTH, ROW_HEIGHT, MOST_ROWS, GAP, MOST_ACROSS] = [150, 18, 3, 44, 8];

export function networkView() {
  const body = el("div");
  return {
    cards: [card("Latest marginals", "three", body)],
    update(model) {
      const { latest } = model;
      const caption = latest
        ? `${clock(latest.at)}${latest.id === null ? "" : `, event ${latest.id}`}: log probability of the evidence ${latest.logEvidence?.toFixed(2)}${latest.exact ? "" : " (approximate)"}`
        : "No event yet.";
      body.replaceChildren(el("p", { class: "muted" }, caption), model.edges ? draw(model) : empty(`${model.fields.length} variables are too many to draw.`));
    },
  };
}

/** Rows of variables: each below its parents, or in a square if there are no arrows. */
function layers({ fields, edges, directed }) {
  const across = Math.ceil(Math.sqrt(fields.length));
  const depths = fields.map((field, i) => (directed ? 0 : Math.floor(i / across)));
  for (let pass = 0; directed && pass < fields.length; pass++) {
    edges.forEach(([from, to]) => (depths[to] = Math.max(depths[to], depths[from] + 1)));
  }
  const rows = [];
  for (let depth = 0; depths.includes(depth); depth++) {
    const members = fields.map((field, i) => i).filter((i) => depths[i] === depth);
    while (members.length > 0) rows.push(members.splice(0, directed ? MOST_ACROSS : across));
  }
  return rows;
}

function draw(model) {
  const marginals = new Map(Object.entries(model.latest?.marginals ?? {}).map(([name, states]) => [name, Object.entries(states)]));
  const height = 28 + ROW_HEIGHT * Math.min(MOST_ROWS, Math.max(0, ...[...marginals.values()].map((states) => states.length)));
  const rows = layers(model);
  const width = Math.max(4, ...rows.map((row) => row.length)) * (BOX_WIDTH + GAP);
  const places = [];
  rows.forEach((row, y) => row.forEach((variable, x) => (places[variable] = [(width * (x + 0.5)) / row.length, 2 + height / 2 + y * (height + GAP)])));
  const line = ([[x1, y1], [x2, y2]]) => {
    // An edge that skips a row bends, or it would hide behind the boxes between.
    const [bendX, bendY] = [(x1 + x2) / 2 - (Math.abs(y2 - y1) > 1.5 * (height + GAP) && Math.abs(x2 - x1) < BOX_WIDTH ? 1.5 * BOX_WIDTH : 0), (y1 + y2) / 2];
    const share = Math.min(height / 2 / Math.abs(y2 - bendY), BOX_WIDTH / 2 / Math.abs(x2 - bendX));
    const d = `M${x1},${y1}Q${bendX},${bendY} ${x2 + (bendX - x2) * share},${y2 + (bendY - y2) * share}`;
    return svg("path", { class: "edge", d, "marker-end": model.directed ? "url(#arrow)" : undefined });
  };
  return picture(width, rows.length * (height + GAP) - GAP + 4, "The network",
    model.edges.map((edge) => line(edge.map((variable) => places[variable]))),
    model.fields.map((name, i) => box(name, marginals.get(name) ?? [], places[i], height)));
}

function box(name, states, [x, y], height) {
  const shown = states.length <= MOST_ROWS ? states : [...states].sort((a, b) => b[1] - a[1]).slice(0, MOST_ROWS);
  const row = ([state, probability], i) => svg("g", { transform: `translate(8,${24 + i * ROW_HEIGHT})` },
    svg("rect", { width: (BOX_WIDTH - 16) * probability, height: ROW_HEIGHT - 3, rx: 3, fill: `${colour(0)}77` }),
    svg("text", { x: 3, y: 12 }, short(state, 12)),
    svg("text", { x: BOX_WIDTH - 19, y: 12, "text-anchor": "end" }, percent(probability)));
  return svg("g", { transform: `translate(${x - BOX_WIDTH / 2},${y - height / 2})` },
    svg("title", {}, name),
    svg("rect", { class: "box", width: BOX_WIDTH, height, rx: 7 }),
    svg("text", { x: 10, y: 17, "font-weight": 600 }, short(name, 18)),
    shown.map(row));
}

export function frameView() {
  const body = el("div");
  const half = (title, frame, digits, energy) => el("div", {},
    el("p", { class: "muted" }, `${title}: energy ${energy.toFixed(1)}`),
    pixels(frame.width, frame.height, (i) => (digits[i] === "1" ? [27, 34, 48, 255] : [238, 240, 244, 255])));
  return {
    cards: [card("Latest frame", "three", body)],
    update({ latest }) {
      body.replaceChildren(latest?.pixels
        ? el("div", { class: "pair" }, half("As it came", latest, latest.observed, latest.energyBefore), half("Restored", latest, latest.pixels, latest.energy))
        : empty("No frame yet."));
    },
  };
}
