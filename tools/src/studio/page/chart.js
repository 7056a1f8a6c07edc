// A line of damage per second against an attribute, with its spread as a band.

/** @import { Sweep } from "./protocol.js" */

import { h } from "./dom.js";
import { figure } from "./format.js";

const HEIGHT = 320;
const PAD = { left: 56, right: 28, top: 16, bottom: 46 };

/**
 * About five round numbers that take in these two. They start at 0 unless that would flatten the line.
 * @param {number} least @param {number} most
 */
function levels(least, most) {
  const from = least > most / 2 && least < most ? least : 0;
  const span = 1.08 * (most - from) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 2.5, 5].find((it) => span / (it * power) <= 5) ?? 10);
  const [first, last] = [Math.floor(from / step), Math.ceil((from + span) / step)];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

/** @param {Sweep} sweep @param {number} width In pixels, so that the text keeps its size. */
export function chart({ attribute, points }, width) {
  const rules = levels(Math.min(...points.map((it) => it.dps.min)), Math.max(...points.map((it) => it.dps.max)));
  const [low, span] = [rules[0], rules[rules.length - 1] - rules[0] || 1];
  const [left, right, floor] = [PAD.left, width - PAD.right, HEIGHT - PAD.bottom];
  const x = (/** @type {number} */ at) => left + ((right - left) * at) / Math.max(1, points.length - 1);
  const y = (/** @type {number} */ dps) => floor - ((floor - PAD.top) * (dps - low)) / span;
  const trace = (/** @type {"min" | "mean" | "max"} */ part) => points.map((it, at) => `${x(at)},${y(it.dps[part])}`);
  const grid = rules.flatMap((level) => [
    h("line", { set: { x1: left, x2: right, y1: y(level), y2: y(level) } }),
    h("text.y", { set: { x: left - 22, y: y(level) } }, figure(level)),
  ]);
  const marks = points.map(({ value, dps }, at) =>
    h(
      "g",
      h("title", `${attribute} ${figure(value)}: ${figure(dps.mean)}, from ${figure(dps.min)} to ${figure(dps.max)}`),
      h("circle", { set: { cx: x(at), cy: y(dps.mean), r: 4 } }),
      h("text.value", { set: { x: x(at), y: y(dps.mean) - 11 } }, figure(dps.mean, 1)),
      h("text", { set: { x: x(at), y: floor + 18 } }, figure(value)),
    ),
  );
  return h(
    "svg.chart",
    { set: { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": `Damage per second against ${attribute}` } },
    ...grid,
    h("polygon", { set: { points: [...trace("min"), ...trace("max").reverse()].join(" ") } }),
    h("polyline", { set: { points: trace("mean").join(" ") } }),
    ...marks,
    h("text", { set: { x: (left + right) / 2, y: HEIGHT - 6 } }, `Base of ${attribute}`),
  );
}
