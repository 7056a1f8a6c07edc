// Keeps the studio's state fresh, and sends it the designer's orders.

/** @import { Line, Names, Order, State } from "./protocol.js" */

import { Refusal, post } from "./api.js";
import { byId, h, render } from "./dom.js";

const WAIT_MS = { running: 60, still: 150, unseen: 1000, offline: 1000 };
const TOAST_MS = 5000;

export const store = {
  /** @type {State | null} */
  state: null,
  /** @type {Names} */
  names: { digest: "", attributes: [], effects: [], abilities: [], aimed_abilities: [], templates: [] },
  /** Oldest first. @type {Line[]} */
  lines: [],
  isOffline: false,
  /** How many orders have been answered, and how many have yet to be. */
  orders: 0,
  pending: 0,
};

/** @type {(() => void)[]} */
const views = [];
let wake = () => {};
let toastTimer = 0;

/** @param {() => void} view Called whenever anything may have changed. */
export function show(view) {
  views.push(view);
}

export function redraw() {
  views.forEach((view) => view());
}

/** @param {string} text */
export function toast(text, isError = false) {
  render(byId("toast"), h(isError ? "p.bad" : "p", text));
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => render(byId("toast")), TOAST_MS);
}

/** Shows what the studio answers, if anything. @param {Order} call */
export async function order(call) {
  store.pending += 1;
  try {
    const answer = await (await post(call)).json();
    if (typeof answer === "string") toast(answer);
  } catch (error) {
    toast(error instanceof Refusal ? error.message : "The studio does not answer.", true);
  }
  store.orders += 1;
  store.pending -= 1;
  wake();
}

async function refresh() {
  const log = { edition: store.state?.log.edition ?? 0, number: store.lines.at(-1)?.number ?? 0 };
  /** @type {State} */
  const state = await (await post({ call: "state", names: store.names.digest, log })).json();
  const kept = state.log.edition === log.edition ? store.lines : [];
  store.lines = [...kept.filter((line) => line.number >= state.log.oldest), ...state.log.lines];
  store.names = state.names ?? store.names;
  store.state = state;
}

function patience() {
  if (store.isOffline) return WAIT_MS.offline;
  if (document.hidden) return WAIT_MS.unseen;
  return store.state?.battle?.is_paused ? WAIT_MS.still : WAIT_MS.running;
}

export async function keepFresh() {
  document.addEventListener("visibilitychange", () => wake());
  for (;;) {
    // An order that ends during the refresh must cut the wait after it short.
    const woken = new Promise((resolve) => (wake = () => resolve(null)));
    store.isOffline = await refresh().then(() => false, () => true);
    setTimeout(wake, patience());
    redraw();
    await woken;
  }
}
