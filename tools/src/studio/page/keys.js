// The keyboard, and the card that lists it.

import { button, byId, h, render } from "./dom.js";
import { browse, closeExplanation } from "./log.js";
import { fit, pan, zoom } from "./map.js";
import { order, store } from "./store.js";
import { changeSpeed, restart, seek, step, togglePause } from "./transport.js";

const card = /** @type {HTMLDialogElement} */ (byId("keys"));
const PAN = 80;

/** @typedef {{ keys: string[], does: string, run: (which: number, isShifted: boolean) => unknown }} Binding */

/** @type {Record<string, Binding[]>} */
const GROUPS = {
  Time: [
    { keys: ["Space"], does: "Pause or play", run: togglePause },
    {
      keys: ["←", "→"],
      does: "A frame back or on; with Shift, a second",
      run: (which, isShifted) => step((2 * which - 1) * (isShifted ? (store.state?.battle?.hertz ?? 1) : 1)),
    },
    {
      keys: ["Home", "End"],
      does: "The timeline's first or last frame",
      run: (which) => seek(which * (store.state?.battle?.timeline.last ?? 0)),
    },
    { keys: [",", "."], does: "Slower or faster", run: (which) => changeSpeed(2 * which - 1) },
    { keys: ["R"], does: "Restart the battle", run: restart },
  ],
  Units: [
    {
      keys: ["N", "P"],
      does: "The next or previous unit",
      run: (which) => order({ call: "next", backwards: which === 1 }),
    },
    { keys: ["↑", "↓"], does: "Explain an earlier or later line", run: (which) => browse(which === 0 ? -1 : 1) },
    {
      keys: ["Esc"],
      does: "Close the explanation, and then deselect",
      run: () => closeExplanation() || order({ call: "deselect" }),
    },
  ],
  Map: [
    { keys: ["+", "−"], does: "Zoom", run: (which) => zoom(which === 0 ? 1.5 : 1 / 1.5) },
    {
      keys: ["W", "A", "S", "D"],
      does: "Pan",
      run: (which) => pan([[0, PAN, 0, -PAN][which], [PAN, 0, -PAN, 0][which]]),
    },
    { keys: ["F"], does: "Show everyone", run: fit },
  ],
  Screens: [
    {
      keys: ["1", "2"],
      does: "The map or the training dummy",
      run: (which) => (location.hash = ["battle", "dummy"][which]),
    },
    { keys: ["?"], does: "This card", run: () => card.showModal() },
  ],
};

/** @type {Record<string, string | undefined>} */
const CAPS = {
  " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", "-": "−", "=": "+",
};

/** Whether the control that has the focus needs this key for itself. @param {string} cap */
function isTaken(cap) {
  const focused = document.activeElement;
  if (focused?.matches("input:not([type=range]), select")) return true;
  return cap === "Space" && focused?.matches("button, summary") === true;
}

document.addEventListener("keydown", (event) => {
  const cap = CAPS[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (event.ctrlKey || event.metaKey || event.altKey || card.open || isTaken(cap)) return;
  const bindings = byId("battle").hidden ? GROUPS.Screens : Object.values(GROUPS).flat();
  const binding = bindings.find((it) => it.keys.includes(cap));
  if (!binding) return;
  event.preventDefault();
  // A held key repeats faster than a large battle can follow.
  if (event.repeat && store.pending > 0) return;
  binding.run(binding.keys.indexOf(cap), event.shiftKey);
});

// A control that was used with the pointer hands the keys back, or Space would press it again.
let isPointing = false;
document.addEventListener("pointerdown", () => (isPointing = true));
document.addEventListener("keydown", () => (isPointing = false));
for (const [type, control] of [["click", "button, summary"], ["change", "select"]]) {
  document.addEventListener(type, () => {
    const focused = document.activeElement;
    if (isPointing && focused instanceof HTMLElement && focused.matches(control)) focused.blur();
  });
}
byId("show-keys").addEventListener("click", () => card.showModal());

export function showKeys() {
  const groups = Object.entries(GROUPS).filter(([title]) => title !== "Time" || store.state?.battle);
  const rows = (/** @type {Binding[]} */ bindings) =>
    bindings.flatMap((it) => [h("dt", ...it.keys.map((cap) => h("kbd", cap))), h("dd", it.does)]);
  render(
    card,
    h("h2", "Keys", button(".quiet", "Close", () => card.close(), "Close")),
    ...groups.flatMap(([title, bindings]) => [h("h3", title), h("dl", ...rows(bindings))]),
  );
}
