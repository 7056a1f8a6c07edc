// The training dummy's form. Every change to it, or to the pack, runs the dummy again.

/** @import { Child } from "./dom.js" */
/** @import { Setup } from "./protocol.js" */

import { CROSS, button, byId, empty, h, icon, menu, render, valueOf } from "./dom.js";
import { results } from "./results.js";
import { order, redraw, store } from "./store.js";

/** @type {[string, string][]} */
const RULES = [["", "auto"], [":always", "always"], [":maintain", "maintain"]];

const form = {
  template: "",
  /** `null` until the designer changes the template's own list. @type {{ name: string, rule: string }[] | null} */
  priority: null,
  target: "",
  attribute: "",
};
/** The numeric fields, as they are being typed and as they were last entered. */
const typed = { seconds: "60", seeds: "20", from: "", to: "" };
let entered = { ...typed };
/** The last request, with the version of the content. */
let asked = "";

/** Each template's list, as a run has found it: that has the abilities that its effects grant. */
const found = /** @type {Map<string, string[]>} */ (new Map());

function granted() {
  const { templates, abilities } = store.names;
  const own = templates.find((it) => it.name === form.template)?.abilities;
  const others = found.get(form.template)?.filter((name) => abilities.includes(name)) ?? [];
  return own?.length ? [...new Set([...own, ...others])] : [];
}

function priority() {
  return form.priority ?? granted().map((name) => ({ name, rule: "" }));
}

/** A patch can take chosen names away. */
function reconcile() {
  const { templates, attributes } = store.names;
  if (granted().length === 0) {
    form.template = templates.find((it) => it.abilities.length > 0)?.name ?? "";
    form.priority = null;
  }
  const kept = form.priority?.filter((it) => granted().includes(it.name));
  form.priority = kept?.length ? kept : null;
  if (!templates.some((it) => it.name === form.target)) form.target = "";
  if (!attributes.includes(form.attribute.replace(/^target\./, ""))) form.attribute = "";
}

/** @returns {Setup} */
function setup() {
  const { seconds, seeds, from, to } = entered;
  const range = /** @type {[number, number] | null} */ (to === "" ? null : [Number(from), Number(to)]);
  return {
    template: form.template,
    priority: form.priority?.map((it) => it.name + it.rule) ?? [],
    target: form.target || null,
    seconds: Number(seconds),
    seeds: Number(seeds),
    sweep: form.attribute ? { attribute: form.attribute, range } : null,
  };
}

/** @param {Partial<typeof form>} changes */
function change(changes) {
  Object.assign(form, changes);
  redraw();
}

export function showDummy() {
  const { state } = store;
  // The studio that comes back may be a new one.
  if (store.isOffline) asked = "";
  if (!state || byId("dummy").hidden) return;
  const { result } = state.training;
  if (result && "Ok" in result && !form.priority) found.set(result.Ok.template, result.Ok.priority);
  reconcile();
  const element = /** @type {HTMLFormElement} */ (byId("setup"));
  element.hidden = form.template === "";
  if (element.hidden) {
    render(byId("results"), empty("Nobody can attack the dummy", "Give a template some abilities."));
    return;
  }
  render(element, ...fields());
  const request = JSON.stringify([setup(), state.content.patches, store.names.digest]);
  if (request !== asked && element.checkValidity() && !store.isOffline) {
    asked = request;
    void order({ call: "train", setup: setup() });
  }
  render(byId("results"), ...results(state.training));
}

/** @param {string} label @param {...Child} controls */
function field(label, ...controls) {
  return h("label", h("span", label), ...controls);
}

/** @param {string} label @param {keyof typeof typed} name @param {Record<string, string | number | boolean>} limits */
function number(label, name, limits) {
  const on = {
    input: (/** @type {Event} */ event) => (typed[name] = valueOf(event)),
    change: () => {
      entered = { ...typed };
      if (/** @type {HTMLFormElement} */ (byId("setup")).reportValidity()) redraw();
    },
  };
  return field(label, h("input", { value: typed[name], set: { type: "number", ...limits }, on }));
}

function fields() {
  const { templates, attributes } = store.names;
  const all = templates.map((it) => it.name);
  const casters = templates.filter((it) => it.abilities.length > 0).map((it) => it.name);
  /** @type {[string, string][]} */
  const ofDummy = attributes.map((it) => [`target.${it}`, `The dummy's ${it}`]);
  const chart = (/** @type {string} */ attribute) => {
    entered = { ...Object.assign(typed, { from: "", to: "" }) };
    change({ attribute });
  };
  const end = { step: "any", placeholder: "auto" };
  return [
    h("h3", "Attacker"),
    field("Template", menu("Template", casters, form.template, (template) => change({ template, priority: null }))),
    h("p.dim", "It uses the first of these that it can."),
    priorityList(),
    h("h3", "Fight"),
    field("Dummy", menu("Dummy", [["", "Default attributes"], ...all], form.target, (target) => change({ target }))),
    h(
      "div.pair",
      number("Seconds", "seconds", { min: 1, max: 3600, step: "any", required: true }),
      number("Seeds", "seeds", { min: 1, max: 1000, required: true }),
    ),
    h("h3", "Chart"),
    field("Against", menu("Chart against", [["", "Nothing"], ...attributes, ...ofDummy], form.attribute, chart)),
    form.attribute && h("div.pair", number("From", "from", end), number("To", "to", end)),
  ];
}

function priorityList() {
  const list = priority();
  const move = (/** @type {number} */ from, /** @type {number} */ to) => {
    if (to in list) change({ priority: list.toSpliced(from, 1).toSpliced(to, 0, list[from]) });
  };
  const rows = list.map(({ name, rule }, at) =>
    h(
      "li",
      { key: name },
      h("span", name),
      menu(`Whether ${name} waits for its effects to end`, RULES, rule, (rule) =>
        change({ priority: list.with(at, { name, rule }) }),
      ),
      button(".quiet", `Move ${name} up`, () => move(at, at - 1), icon("M8 13V3M4 7l4-4 4 4")),
      button(".quiet", `Move ${name} down`, () => move(at, at + 1), icon("M8 3v10M4 9l4 4 4-4")),
      list.length > 1 &&
        button(".quiet", `Leave ${name} out`, () => change({ priority: list.toSpliced(at, 1) }), CROSS),
    ),
  );
  const spare = granted().filter((name) => !list.some((it) => it.name === name));
  const add = (/** @type {string} */ name) =>
    button(".chip", `Add ${name}`, () => change({ priority: [...list, { name, rule: "" }] }), `+ ${name}`);
  return h("div.priority", h("ol", { set: { "aria-label": "Priority list" } }, ...rows), ...spare.map(add));
}

byId("setup").addEventListener("submit", (event) => event.preventDefault());
