// The selected unit's combat log, and which of its lines is being explained.

/** @import { Plan } from "./dom.js" */
/** @import { Line } from "./protocol.js" */

import { button, byId, h, menu, render } from "./dom.js";
import { explanation } from "./explanation.js";
import { clock, figure } from "./format.js";
import { redraw, store } from "./store.js";

/** @type {Record<string, Line["kind"][]>} */
const FILTERS = {
  Everything: ["taken", "dealt", "healing", "silent", "event", "death", "patch"],
  "Hits and heals": ["taken", "dealt", "healing", "death", "patch"],
  "Damage taken": ["taken", "death", "patch"],
  "Damage dealt": ["dealt", "patch"],
  "Silent triggers": ["silent", "patch"],
};

const list = byId("log");
let filter = "Everything";
/** It stays open after the log has moved on. @type {Line | null} */
let opened = null;
/** @type {string | undefined} */
let unit;
/** Whether the list keeps its newest line in view. */
let isFollowing = true;
let lastTop = 0;
/** The list's newest line and its height, when it was last scrolled for the designer. */
let placed = "";
/** A line never changes, so it is planned once. @type {WeakMap<Line, Plan>} */
const rows = new WeakMap();

/** @param {Line | null} line */
function open(line) {
  [opened, line].forEach((it) => it && rows.delete(it));
  opened = line;
  redraw();
  byId("explanation").scrollTop = 0;
  if (!line) return;
  list.querySelector(".opened")?.scrollIntoView({ block: "nearest" });
  placed = extent();
}

function extent() {
  return `${store.lines.at(-1)?.number} ${list.clientHeight}`;
}

function follow() {
  [isFollowing, placed] = [true, ""];
}

/** Whether there was one to close. */
export function closeExplanation() {
  const wasOpen = opened !== null;
  follow();
  open(null);
  return wasOpen;
}

function visibleLines() {
  return store.lines.filter((line) => FILTERS[filter].includes(line.kind));
}

/** Opens the next explanation or the one before; with none open, the newest. @param {1 | -1} way */
export function browse(way) {
  const lines = visibleLines().filter((line) => line.account);
  const at = opened ? lines.indexOf(opened) : -1;
  const line = at < 0 ? lines.at(-1) : lines[at + way];
  if (!line) return;
  isFollowing = line === lines.at(-1);
  open(line);
}

list.addEventListener("scroll", () => {
  // Lines are added while the pointer holds the list, which is not the designer scrolling away.
  const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
  if (isAtEnd || list.scrollTop < lastTop) isFollowing = isAtEnd;
  lastTop = list.scrollTop;
});

export function showLog() {
  const { state } = store;
  if (!state) return;
  if (state.unit ? state.unit.id !== unit : !state.has_selection) {
    opened = null;
    follow();
  }
  unit = state.unit?.id ?? unit;
  const lines = state.has_selection ? visibleLines() : [];
  const choose = (/** @type {string} */ name) => {
    filter = name;
    follow();
    redraw();
  };
  render(
    byId("log-head"),
    h("h2", "Combat log"),
    !isFollowing && button(".quiet", "Follow the latest line", follow, "↓ Latest"),
    menu("Lines to show", Object.keys(FILTERS), filter, choose),
  );
  const nothing = state.has_selection ? "No lines to show yet." : "Select a unit to follow it.";
  render(list, ...lines.map(rowOf), lines.length === 0 && h("li.empty", nothing));
  const hint = lines.some((line) => line.account) && h("p.hint", "Click a number to see why it is what it is.");
  render(byId("explanation"), ...(opened?.account ? explanation(opened, opened.account, closeExplanation) : [hint]));
  // A line that moved from under the pointer could not be clicked.
  if (isFollowing && placed !== extent() && !list.matches(":hover")) {
    list.scrollTop = list.scrollHeight;
    placed = extent();
  }
}

/** @param {Line} line */
function rowOf(line) {
  const row = rows.get(line) ?? plan(line);
  rows.set(line, row);
  return row;
}

/** @param {Line} line */
function plan(line) {
  const { number, time, kind, text, account } = line;
  const sign = kind === "taken" ? "−" : kind === "healing" ? "+" : "";
  const label = account && (kind === "silent" ? "why?" : sign + figure(account.amount, 1));
  const cells = [h("time", clock(time)), h("b", label), h("span", text)];
  const traits = { set: { type: "button", tabindex: -1 }, on: { click: () => open(line) } };
  const name = `li.${kind}${line === opened ? ".opened" : ""}`;
  return h(name, { key: number }, account ? h("button", traits, ...cells) : h("div", ...cells));
}
