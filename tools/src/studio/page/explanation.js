// Why one number is what it is, or why one trigger did not fire.

/** @import { Account, Formula, Line, Step } from "./protocol.js" */

import { CROSS, button, h } from "./dom.js";
import { clock, figure, signed } from "./format.js";

/** @param {Line} line @param {Account} account @param {() => void} close */
export function explanation({ time, kind }, { headline, steps, when, causes, health }, close) {
  const most = Math.max(...steps.map((it) => it.after)) || 1;
  const total = h("li.result", h("span", kind === "healing" ? "Health gained" : "Health lost"), h("b", figure(health)));
  return [
    h(
      "div.headline",
      h("h2", headline, h("small", clock(time))),
      button(".quiet", "Close the explanation (Esc)", close, CROSS),
    ),
    steps.length > 0 && h(`ol.steps.${kind}`, ...steps.map((it, at) => step(it, at === 0, most)), total),
    when && h("div.when", h("h3", "When"), ...working(when)),
    causes.length > 0 && h("h3", "Because of"),
    causes.length > 0 && h("ol.causes", ...causes.map((it) => h("li", it))),
  ];
}

/**
 * Its bar shows what it kept, and what it added or took away.
 * @param {Step} step @param {boolean} isFirst @param {number} most
 */
function step({ label, before, after, formula }, isFirst, most) {
  const [kept, reach] = [isFirst ? after : Math.min(before, after), Math.max(before, after)];
  return h(
    "li",
    h("span", label),
    h("span.dim", !isFirst && (after === before ? "no change" : signed(after - before))),
    h("b", figure(after)),
    h(after < before ? "div.fall" : "div.rise", { vars: { kept: kept / most, reach: reach / most } }),
    ...(formula ? working(formula) : []),
  );
}

/** @param {Formula} formula */
function working({ text, readings }) {
  const inputs = readings.map(({ name, value, is_roll }) =>
    h(is_roll ? "span.roll" : "span", `${name} ${is_roll ? "rolled" : "="} `, h("b", figure(value, 4))),
  );
  return [h("code", text), inputs.length > 0 && h("p.readings", ...inputs)];
}
