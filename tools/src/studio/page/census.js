// Who is alive, by team and template. It is also the map's legend, and a way to select.

/** @import { Heading } from "./protocol.js" */

import { button, byId, h, render } from "./dom.js";
import { figure, initials, sideClass } from "./format.js";
import { order } from "./store.js";

/** @param {Heading["teams"]} teams */
export function showCensus(teams) {
  const rows = teams.flatMap((team, side) => (team.templates.length > 0 ? [row(team, side)] : []));
  render(byId("census"), ...rows, rows.length === 0 && h("p.dim", "The world has no units yet."));
}

/** @param {Heading["teams"][number]} team @param {number} side */
function row({ id, name: team, templates }, side) {
  // Summons come and go, and a button that is being pressed must not turn into its neighbour.
  const chips = templates.map(({ name, alive }) =>
    h(
      "div",
      { key: name },
      button(
        alive > 0 ? ".chip" : ".chip.dim",
        `Select the next ${name} of ${team}`,
        () => void order({ call: "next", team: id, template: name }),
        h("i", initials(name)),
        h("span", name),
        h("b", figure(alive)),
      ),
    ),
  );
  const total = templates.reduce((sum, it) => sum + it.alive, 0);
  return h(
    `div.team.${sideClass(side)}`,
    { key: id },
    h("h2", h("span", team), h("b", figure(total))),
    h("div", ...chips),
  );
}
