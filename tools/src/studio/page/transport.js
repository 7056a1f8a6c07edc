// Pause, step, speed and the timeline.

/** @import { Battle } from "./protocol.js" */

import { button, byId, h, icon, menu, render, valueOf } from "./dom.js";
import { clock, figure } from "./format.js";
import { order, store } from "./store.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
/** The timeline grows by so many seconds at a time, so that it does not slide under the pointer. */
const STRETCH = 15;

/** Where the designer has put the timeline's handle, until the battle is there. @type {number | null} */
let sought = null;
/** Recent pairs of real milliseconds and frames, since the speed last changed. @type {number[][]} */
let pace = [];
let pacedSpeed = 0;

export function togglePause() {
  const battle = store.state?.battle;
  if (battle) void order({ call: "pause", is_paused: !battle.is_paused });
}

/** @param {number} frames */
export function step(frames) {
  if (store.state?.battle) void order({ call: "step", frames });
}

/** @param {number} notches */
export function changeSpeed(notches) {
  const battle = store.state?.battle;
  const speed = battle && SPEEDS[SPEEDS.indexOf(battle.speed) + notches];
  if (speed) void order({ call: "speed", speed });
}

export function restart() {
  if (store.state?.battle) void order({ call: "restart" });
}

/** A drag asks faster than a large battle can rewind, so only the latest is sent. @param {number} frame */
export async function seek(frame) {
  if (!store.state?.battle) return;
  const isBusy = sought !== null;
  sought = frame;
  if (isBusy) return;
  for (let sent = -1; sent !== sought; ) {
    sent = sought;
    await order({ call: "seek", frame: sent });
  }
  sought = null;
}

/** The speed that the battle reaches, if that is well short of what was asked. @param {Battle} battle */
function shortfall({ frame, hertz, speed, is_paused }) {
  const now = performance.now();
  if (is_paused || speed !== pacedSpeed || frame < (pace.at(-1)?.[1] ?? 0)) pace = [];
  pacedSpeed = speed;
  pace = [...pace.filter(([then]) => now - then < 3000), [now, frame]];
  const [then, earlier] = pace[0];
  const reached = ((frame - earlier) / hertz / (now - then)) * 1000;
  return now - then > 2000 && reached < 0.8 * speed ? reached : null;
}

export function showTransport() {
  const { state } = store;
  if (!state) return;
  const { battle } = state;
  const time = h("time", { set: { "aria-label": "Game time" } }, clock(state.time));
  render(byId("outcome"), battle && outcome(battle));
  if (!battle) {
    render(byId("transport"), h("div.controls", time, h("span.dim", "The game keeps its own time.")));
    return;
  }
  const reached = shortfall(battle);
  const speeds = SPEEDS.map((it) => /** @type {[string, string]} */ ([String(it), `${it}×`]));
  const controls = h(
    "div.controls",
    button("", "Back a frame (←)", () => step(-1), icon("M4 3v10M12 3.5v9L6.5 8z")),
    battle.is_paused
      ? button(".primary", "Play (Space)", togglePause, icon("M5 3v10l8-5z"))
      : button(".primary", "Pause (Space)", togglePause, icon("M5.5 3v10M10.5 3v10")),
    button("", "Forward a frame (→)", () => step(1), icon("M12 3v10M4 3.5v9L9.5 8z")),
    menu("Speed", speeds, String(battle.speed), (it) => void order({ call: "speed", speed: Number(it) })),
    time,
    battle.is_replay && h("span.pill", "Rewound"),
    reached !== null && h("span.pill.warn", `Reaching ${figure(reached, 1)}×`),
    button(".last", "Restart the battle (R)", restart, "Restart"),
  );
  render(byId("transport"), controls, timeline(battle));
}

/** @param {Battle} battle */
function outcome({ fault, is_over, is_paused, winner }) {
  const verdict = is_over && is_paused && (winner === null ? "Nobody is left" : `${winner} wins`);
  const text = fault === null ? verdict : `The battle has stopped: ${fault}`;
  return text && h("p", h("strong", text), button(".primary", "Fight again", restart, "Fight again"));
}

/** @param {Battle} battle */
function timeline({ frame, hertz, alive, strength, patched, timeline }) {
  const { first, last, changes } = timeline;
  const span = Math.max(1, Math.ceil((last - first) / hertz / STRETCH)) * STRETCH * hertz;
  const share = (/** @type {number} */ at) => (at - first) / span;
  const survivors = [...timeline.survivors, ...(frame === last ? [[frame, ...alive]] : [])];
  const lines = [0, 1].map((side) => {
    const points = survivors.map((it) => `${share(it[0])},${1 - it[1 + side] / strength[side]}`);
    return h(`polyline.side${side}`, { set: { points: points.join(" ") } });
  });
  const handle = h("input", {
    value: String(sought ?? frame),
    set: {
      type: "range", min: first, max: first + span,
      "aria-label": "Timeline", "aria-valuetext": clock(frame / hertz),
    },
    on: { input: (event) => void seek(Math.min(last, Number(valueOf(event)))) },
  });
  const ticks = [0, 1, 2, 3].map((third) => clock((first + (span * third) / 3) / hertz, 0));
  return h(
    "div.timeline",
    h(
      "div.track",
      { vars: { reached: share(last) }, set: { title: "Each side's survivors. Drag to rewind." } },
      h("svg", { set: { viewBox: "0 -0.15 1 1.3", preserveAspectRatio: "none" } }, ...lines),
      ...changes.map((at) => h("i", { vars: { at: share(at) } })),
      handle,
    ),
    h("div.ticks", ...ticks.map((it, at) => h("span", it, at === 0 && patched === first && h("em", "patched")))),
  );
}
