// A network's variables and the edges between them.
import { empty, h, picture } from "./parts.js";

const [HEIGHT, GAP, LETTER_WIDTH, MOST_ACROSS] = [28, 32, 7.5, 8];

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

function edge([[x1, y1], [x2, y2]], boxWidth, directed) {
  // An edge that skips a row bends, or it would hide behind the boxes between.
  const hidden = Math.abs(y2 - y1) > 1.5 * (HEIGHT + GAP) && Math.abs(x2 - x1) < boxWidth;
  const [bendX, bendY] = [(x1 + x2) / 2 - (hidden ? 1.5 * boxWidth : 0), (y1 + y2) / 2];
  const share = Math.min(HEIGHT / 2 / Math.abs(y2 - bendY), boxWidth / 2 / Math.abs(x2 - bendX));
  const d = `M${x1},${y1}Q${bendX},${bendY} ${x2 + (bendX - x2) * share},${y2 + (bendY - y2) * share}`;
  return h("path", { class: "edge", d, "marker-end": directed ? "url(#arrow)" : undefined });
}

/** The observed variables are filled. */
export function structure(model, observed) {
  if (!model.edges) return empty(`${model.fields.length} variables are too many to draw.`);
  const boxWidth = 16 + LETTER_WIDTH * Math.max(...model.fields.map((name) => name.length));
  const rows = layers(model);
  const width = Math.max(2, ...rows.map((row) => row.length)) * (boxWidth + GAP / 2);
  const places = [];
  rows.forEach((row, y) => row.forEach((variable, x) => (places[variable] = [(width * (x + 0.5)) / row.length, 2 + HEIGHT / 2 + y * (HEIGHT + GAP)])));
  const box = (name, [x, y]) => h("g", null,
    h("rect", { class: observed.has(name) ? "box observed" : "box", x: x - boxWidth / 2, y: y - HEIGHT / 2, width: boxWidth, height: HEIGHT, rx: 7 }),
    h("text", { x, y: y + 4, "text-anchor": "middle" }, name));
  return picture(width, rows.length * (HEIGHT + GAP) - GAP + 4, "The network",
    model.edges.map((ends) => edge(ends.map((variable) => places[variable]), boxWidth, model.directed)),
    model.fields.map((name, i) => box(name, places[i])));
}
