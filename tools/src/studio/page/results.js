// What the training dummy found.

/** @import { Outcome, Training } from "./protocol.js" */

import { chart } from "./chart.js";
import { byId, empty, h } from "./dom.js";
import { counted, figure, signed } from "./format.js";

/** The last two outcomes, to show what a change has done. @type {{ runs: number, now?: Outcome, before?: Outcome }} */
let recent = { runs: 0 };

/** @param {Training} training */
export function results({ is_running, runs, result }) {
  byId("results").setAttribute("aria-busy", String(is_running));
  if (!result) return [empty("Fighting the dummy…", "The battle goes on meanwhile.")];
  if ("Err" in result) return [h("div.card.bad", h("h2", "The dummy cannot be fought"), h("p", result.Err))];
  const outcome = result.Ok;
  if (runs !== recent.runs) recent = { runs, now: outcome, before: recent.now };
  return [summary(outcome, is_running), sources(outcome), sweep(outcome, is_running)];
}

/** @param {Outcome} outcome @param {boolean} isRunning */
function summary({ template, target, seconds, seeds, dps, deaths }, isRunning) {
  const before = recent.before?.template === template ? recent.before.dps.mean : dps.mean;
  const gain = dps.mean - before;
  return h(
    "div.card.summary",
    h(
      "p.total",
      h("b", figure(dps.mean, 1)),
      h("span", "damage per second"),
      Math.abs(gain) >= 0.05 &&
        h(gain > 0 ? "span.pill.good" : "span.pill.bad", `${signed(gain, 1)} since the last run`),
      isRunning && h("span.pill", "Running again…"),
    ),
    h(
      "p.dim",
      `${template} against ${target ?? "a plain dummy"}, in ${counted(seeds, "fight")} of ${figure(seconds)} s. `,
      dps.min === dps.max
        ? "Every seed gave the same."
        : `Seeds gave ${figure(dps.min, 1)} to ${figure(dps.max, 1)}, with a deviation of ${figure(dps.deviation)}.`,
    ),
    deaths > 0 && h("p.warn", `The attacker died in ${counted(deaths, "fight")}.`),
  );
}

/** @param {Outcome} outcome */
function sources({ sources, unused, dps: total }) {
  const most = Math.max(...sources.map((it) => it.dps.max)) || 1;
  const rows = sources.map(({ name, kind, uses, dps }) =>
    h(
      "tr",
      { key: kind + name },
      h("th", name, kind === "effect" && h("small", "effect")),
      h(
        "td.spread",
        { vars: { mean: dps.mean / most, min: dps.min / most, max: dps.max / most } },
        h("div", dps.mean > 0 && h("i"), dps.min < dps.max && h("u")),
      ),
      h("td", h("b", dps.mean.toFixed(1))),
      h("td.dim", dps.min < dps.max ? `${dps.min.toFixed(1)} – ${dps.max.toFixed(1)}` : "–"),
      h("td", `${Math.round((100 * dps.mean) / (total.mean || 1))}%`),
      h("td", kind === "effect" ? "–" : figure(uses, 1)),
    ),
  );
  const idle = unused.map(({ name, reason }) =>
    h("tr.dim", h("th", name), h("td.reason", { set: { colspan: 5 } }, `Never used: ${reason}`)),
  );
  const titles = ["Ability", "", "Per second", "Over the seeds", "Share", "Uses"];
  return h(
    "div.card",
    h("h2", "By ability"),
    h("table", h("thead", h("tr", ...titles.map((it) => h("th", it)))), h("tbody", ...rows, ...idle)),
  );
}

/** @param {Outcome} outcome @param {boolean} isRunning */
function sweep({ sweep }, isRunning) {
  if (!sweep && isRunning) return h("div.card", empty("Fighting the dummy…", "A chart takes a run for each point."));
  if (!sweep) return h("div.card", empty("No chart yet", "Choose an attribute under Chart to see what it is worth."));
  const name = sweep.attribute.replace(/^target\./, "the dummy's ");
  const [first, last] = [sweep.points[0], sweep.points[sweep.points.length - 1]];
  const slope = (last.dps.mean - first.dps.mean) / (last.value - first.value);
  const worth = slope ? `Over this range, a point is worth ${signed(slope, 3)} a second. ` : "";
  return h(
    "div.card",
    h("h2", `Damage per second against ${name}`),
    h("p.dim", `${worth}The band runs from the worst seed to the best.`),
    chart(sweep, byId("results").querySelector(".summary p")?.clientWidth || 800),
  );
}
