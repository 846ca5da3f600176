// Line charts, on uPlot.
import { clock, colour, compact, theme } from "./dom.js";

const axis = (more) => ({
  stroke: () => theme("muted"),
  grid: { stroke: () => theme("line"), width: 1 },
  ticks: { show: false },
  font: "11px system-ui, sans-serif",
  ...more,
});

/** Draws a chart in place of the one that the holder has. */
function draw(holder, options, data) {
  holder.chart?.destroy();
  holder.chart = new uPlot({ width: holder.clientWidth, legend: { show: false }, cursor: { show: false }, ...options }, data, holder);
}

export function overTime(holder, samples, field) {
  const now = samples.at(-1)?.time ?? Date.now();
  draw(holder, {
    height: 110,
    scales: {
      x: { time: false, range: [Math.min(samples[0]?.time ?? now, now - 60000), now] },
      y: { range: (chart, least, most) => [0, Math.max(1, (most ?? 0) * 1.15)] },
    },
    axes: [
      axis({ size: 24, space: 90, incrs: [15e3, 30e3, 60e3, 120e3, 300e3], values: (chart, times) => times.map(clock) }),
      axis({ size: 44, space: 26, values: (chart, values) => values.map(compact) }),
    ],
    series: [{}, { stroke: colour(1), fill: `${colour(1)}22`, width: 2, points: { show: false } }],
  }, [samples.map((sample) => sample.time), samples.map((sample) => sample[field])]);
}

/** State probabilities by event, above the band of the path. A stay that is not final yet is hatched. */
export function sequence(holder, states, shown, beliefs, stays) {
  const series = shown.map((state) => beliefs.map((belief) => (Object.hasOwn(belief.probabilities, state) ? belief.probabilities[state] : 0)));
  const last = Math.max(beliefs.at(-1).index, stays.at(-1)?.to ?? 0);
  const line = (state) => ({ stroke: colour(states.indexOf(state)), width: 2, dash: states.indexOf(state) >= 8 ? [6, 4] : [], points: { show: beliefs.length < 3 } });
  draw(holder, {
    height: 250,
    scales: { x: { time: false, range: [beliefs[0].index - 0.5, last + 0.5] }, y: { range: [-0.24, 1.04] } },
    axes: [
      axis({ size: 24, grid: { show: false }, incrs: [1, 2, 5, 10, 20, 50, 100, 500, 1e3, 1e4, 1e5, 1e6] }),
      axis({ size: 44, splits: [-0.14, 0, 0.5, 1], values: ["path", "0", "0.5", "1"] }),
    ],
    series: [{}, ...shown.map(line)],
    hooks: { draw: [(chart) => stays.forEach((stay) => band(chart, stay, colour(states.indexOf(stay.state))))] },
  }, [beliefs.map((belief) => belief.index), ...series]);
}

function band(chart, stay, fill) {
  const { ctx, bbox } = chart;
  const left = Math.max(bbox.left, Math.floor(chart.valToPos(stay.from - 0.5, "x", true)));
  const right = Math.ceil(chart.valToPos(stay.to + 0.5, "x", true));
  const top = chart.valToPos(-0.07, "y", true);
  const height = chart.valToPos(-0.21, "y", true) - top;
  if (right <= left) return;
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, top, right - left, height);
  ctx.clip();
  ctx.fillStyle = stay.open ? theme("card") : fill;
  ctx.fill();
  Object.assign(ctx, { strokeStyle: fill, lineWidth: 2 * devicePixelRatio });
  ctx.setLineDash([]);
  for (let x = left - height; stay.open && x < right; x += 6 * devicePixelRatio) {
    ctx.moveTo(x, top + height);
    ctx.lineTo(x + height, top);
  }
  if (stay.open) ctx.stroke();
  ctx.restore();
}
