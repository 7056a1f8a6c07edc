// Applying effects to the selected unit, and having abilities cast on it.

/** @import { Source, Wish } from "./protocol.js" */

import { button, byId, h, menu, render } from "./dom.js";
import { order, store } from "./store.js";

/** @type {[Source, string][]} */
const SOURCES = [["foe", "by a foe"], ["ally", "by an ally"], ["itself", "by itself"]];

const chosen = { effect: "", ability: "", from: /** @type {Source} */ ("foe") };

/** @param {Wish} wish */
export function wish(wish) {
  const unit = store.state?.unit?.id;
  if (unit !== undefined) void order({ call: "edit", unit, wish });
}

export function showActions() {
  if (!store.state?.unit || !store.state.allows_edits) {
    render(byId("actions"));
    return;
  }
  // A patch can take the chosen name away.
  const { effects, aimed_abilities: abilities } = store.names;
  if (!effects.includes(chosen.effect)) chosen.effect = effects[0];
  if (!abilities.includes(chosen.ability)) chosen.ability = abilities[0];
  const apply = () => wish({ kind: "apply", effect: chosen.effect, from: chosen.from });
  const cast = () => wish({ kind: "receive", ability: chosen.ability });
  render(
    byId("actions"),
    effects.length > 0 &&
      h(
        "div",
        menu("Effect to apply", effects, chosen.effect, (it) => (chosen.effect = it)),
        menu("Source of the effect", SOURCES, chosen.from, (it) => (chosen.from = /** @type {Source} */ (it))),
        button("", "Apply the effect to this unit", apply, "Apply"),
      ),
    abilities.length > 0 &&
      h(
        "div",
        menu("Ability to cast", abilities, chosen.ability, (it) => (chosen.ability = it)),
        button("", "Cast on it, by the nearest unit that can", cast, "Cast on it"),
      ),
  );
}
