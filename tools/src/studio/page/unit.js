// The selected unit: its attributes, effects and abilities.

/** @import { Child } from "./dom.js" */
/** @import { Ability, Attribute, Contribution, Effect, Timer, Unit } from "./protocol.js" */

import { wish } from "./actions.js";
import { CROSS, button, byId, empty, h, render } from "./dom.js";
import { figure, sideClass, signed, timeLeft } from "./format.js";
import { store } from "./store.js";

export function showUnit() {
  const { state } = store;
  if (!state) return;
  if (state.unit) render(byId("unit"), ...sheet(state.unit, state.allows_edits));
  else if (state.has_selection) {
    const advice = state.battle ? "Rewind to see it again, or select another." : "Select another.";
    render(byId("unit"), empty("This unit is not in the world now", advice));
  } else {
    render(byId("unit"), empty("No unit is selected", "Click one on the map, or press ", h("kbd", "N"), "."));
  }
}

/**
 * Effects and tags come and go all the time, so they are last, where they move nothing else.
 * @param {Unit} unit @param {boolean} canEdit
 */
function sheet(unit, canEdit) {
  const { attributes, abilities, effects, tags, states } = unit;
  return [
    heading(unit),
    h(
      "div.sheet",
      part("Abilities", abilities.map((it) => ability(it, canEdit))),
      part("Attributes", attributes.map(attribute)),
      part("States", states.map((it) => h("li.attribute", h("span", it.name), h("b", it.value)))),
      part("Effects", effects.map((it) => effect(it, canEdit))),
      part("Tags", tags.map((it) => h("li.pill", it.name, it.count > 1 && ` ×${it.count}`))),
    ),
  ];
}

/** @param {string} title @param {Child[]} rows */
function part(title, rows) {
  const traits = { key: title, set: { open: true, hidden: rows.length === 0 } };
  return h("details", traits, h("summary", h("h3", title)), h("ul", ...rows));
}

/** @param {string} name @param {number} share @param {...Child} children */
function bar(name, share, ...children) {
  return h(`div.bar.${name}`, { vars: { share: Math.min(1, Math.max(0, share || 0)) } }, ...children);
}

/** @param {Timer | null} timer */
function shareLeft(timer) {
  return timer ? timer.remaining / timer.length : 0;
}

/** @param {Unit} unit */
function heading({ name, side, team, owner, activity, health, casting }) {
  const doing = casting
    ? bar(
        "cast",
        activity === "channeling" ? shareLeft(casting.timer) : 1 - shareLeft(casting.timer),
        h("span", casting.ability, casting.target && h("small", `on ${casting.target}`)),
        h("b", casting.timer ? timeLeft(casting.timer) : "held"),
      )
    : bar("cast", 0, h("span.dim", activity === "dead" ? "Dead" : "Not casting"));
  return h(
    `div.heading.${sideClass(side)}`,
    h("div.title", h("h2", name), h("span", team, owner && ` · summoned by ${owner}`)),
    health &&
      bar("health", health[0] / health[1], h("span", "Health"), h("b", health.map((it) => figure(it, 1)).join(" / "))),
    doing,
  );
}

/** @param {Ability} ability @param {boolean} canEdit */
function ability({ name, timer, charges, refusal }, canEdit) {
  const obstacle = refusal && h("span.dim", refusal.code.replaceAll("_", " "));
  return h(
    "li.timed",
    { key: name, set: { title: refusal?.text } },
    bar(
      "cooldown",
      shareLeft(timer),
      h("span", name, charges && h("small", `${charges[0]} of ${charges[1]}`)),
      timer ? h("b", timeLeft(timer)) : (obstacle ?? h("span.ready", "ready")),
    ),
    canEdit && button(".quiet", `Use ${name}`, () => wish({ kind: "use", ability: name }), "Use"),
  );
}

/** @param {Effect} effect @param {boolean} canEdit */
function effect({ instance, name, source, stacks, timer, is_paused, shield }, canEdit) {
  const facts = [is_paused && "paused", shield !== null && `absorbs ${figure(shield, 1)}`, `from ${source}`];
  const remove = () => wish({ kind: "remove", effect: name });
  return h(
    "li.timed",
    { key: instance },
    bar(
      "effect",
      shareLeft(timer),
      h("span", name, stacks > 1 && ` ×${stacks}`, h("small", facts.filter(Boolean).join(", "))),
      timer ? h("b", timeLeft(timer)) : h("span.dim", "lasts"),
    ),
    canEdit && button(".quiet", `Remove ${name}`, remove, CROSS),
  );
}

/** @param {Attribute} attribute */
function attribute({ name, base, value, min, max, contributions }) {
  const bound = value === max ? "at its maximum" : value === min && "at its minimum";
  const range = [min !== null && `at least ${figure(min)}`, max !== null && `at most ${figure(max)}`];
  const change = value > base ? ".raised" : value < base ? ".lowered" : "";
  return h(
    "li.attribute",
    { key: name, set: { title: range.filter(Boolean).join(", ") || null } },
    h("span", name),
    h(`b${change}`, figure(value)),
    contributions.length > 0 &&
      h("p", h("span", `${figure(base)} base`), ...contributions.map(contribution), bound && h("span", bound)),
  );
}

/** @param {Contribution} contribution */
function contribution({ effect, operation, magnitude, stacks, is_paused, is_conditional }) {
  const amount = {
    add: signed(magnitude),
    percent: `${signed(magnitude)}%`,
    multiply: `×${figure(magnitude, 4)}`,
    set: `set to ${figure(magnitude)}`,
  }[operation];
  const notes = [stacks > 1 && `${stacks} stacks`, is_paused && "paused", is_conditional && "in some formulas"];
  const note = notes.filter(Boolean).join(", ");
  return h(is_paused || is_conditional ? "span.idle" : "span", h("em", amount), ` ${effect}`, note && ` (${note})`);
}
