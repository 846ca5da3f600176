// A network's answers, and a frame before and after it was restored.
import { own, percent, when } from "./format.js";
import { Fragment, Steady, absence, bars, card, empty, h, note, table, useLayoutEffect, useRef, useState } from "./parts.js";
import { structure } from "./structure.js";

const pairs = (entries) => entries.map(([name, value]) => `${name} = ${value}`).join(", ") || "nothing";

/** An answer does not carry its evidence, so the event is looked for. Null unless the inputs leave no doubt. */
function evidenceOf(answer, readings) {
  const matches = (readings?.records ?? []).filter(({ key, id, time }) => key === answer.key && id === answer.id && time === answer.time);
  if (new Set(matches.map(({ values }) => JSON.stringify(values))).size !== 1) return null;
  return Object.entries(matches[0].values).filter(([name, value]) => value !== "" && !answer.ignored.includes(name));
}

function facts({ answer, evidence }) {
  const fact = (name, value) => [h("dt", null, name), h("dd", null, value)];
  const method = answer.exact ? "" : answer.converged ? " (approximate)" : " (approximate, not converged)";
  return h("dl", null,
    fact("Time", when(answer.time)), fact("Key", answer.key ?? "–"), fact("Event", answer.id ?? "–"),
    fact("Observed", evidence ? pairs(evidence) : "Not at hand: the event was not found among the latest inputs."),
    fact("Ignored", answer.ignored.join(", ") || "nothing"),
    fact("Assignment", answer.assignment ? pairs(Object.entries(answer.assignment)) : "The model does not set mostProbable."),
    fact("Log evidence", `${answer.logEvidence?.toFixed(2) ?? "–"}${method}`));
}

function marginals(answer, observed) {
  const variable = ([name, states]) => h("div", { key: name },
    h("h3", null, name, observed.has(name) && h("span", { class: "muted" }, " observed")),
    bars(Object.keys(states).map((state) => ({ name: state, share: own(states, state), text: percent(own(states, state)), colour: observed.has(name) ? -1 : 1 }))));
  return h("div", { class: "variables" }, Object.entries(answer.marginals).map(variable));
}

export function NetworkView({ model, latest }) {
  const [chosen, choose] = useState(null);
  const answers = (latest.inferences?.records ?? []).map((answer) => ({ answer, evidence: evidenceOf(answer, latest.readings) }));
  const shown = chosen ?? answers[0];
  const observed = new Map(shown?.evidence ?? []);
  const row = (one) => ({ id: one.answer.place, current: one.answer.place === shown.answer.place, cells: [
    h("button", { onClick: () => choose(one) }, when(one.answer.time)), one.answer.key ?? "–", one.answer.id ?? "–", one.evidence ? pairs(one.evidence) : "not at hand",
  ] });
  const none = absence(latest.inferences, "answers");
  return h(Fragment, null,
    card("answer", chosen ? ["A chosen answer. ", h("button", { onClick: () => choose(null) }, "Follow the latest")] : "The latest answer", "two",
      shown ? h(Steady, { key: chosen?.answer.place }, facts(shown), marginals(shown.answer, observed)) : empty(none)),
    card("structure", "The network; observed variables are filled", "", structure(model, observed)),
    card("answers", "Latest answers", "three", table(["Time", "Key", "Event", "Observed"], answers.map(row), none)));
}

function Frame({ width, height, digits }) {
  const canvas = useRef();
  useLayoutEffect(() => {
    const image = new ImageData(width, height);
    for (let i = 0; i < width * height; i++) image.data.set(digits[i] === "1" ? [27, 34, 48, 255] : [238, 240, 244, 255], 4 * i);
    canvas.current.getContext("2d").putImageData(image, 0, 0);
  }, [width, height, digits]);
  return h("canvas", { ref: canvas, class: "pixels", width, height });
}

export function FrameView({ latest }) {
  const frame = latest.inferences?.records[0];
  const half = (title, digits, energy) => h("div", null, note(`${title}: energy ${energy.toFixed(1)}`), h(Frame, { width: frame.width, height: frame.height, digits }));
  return card("frame", frame ? `Latest frame, ${when(frame.time)}` : "Latest frame", "three", frame?.pixels
    ? h("div", { class: "pair" }, half("As it came", frame.observed, frame.energyBefore), half("Restored", frame.pixels, frame.energy))
    : empty(absence(latest.inferences, "frames")));
}
