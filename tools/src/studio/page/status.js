// The state of the pack and of the connection.

/** @import { Content, Problem } from "./protocol.js" */

import { button, byId, h, render } from "./dom.js";
import { counted } from "./format.js";
import { redraw, store, toast } from "./store.js";

/** Errors show themselves. Warnings and a patch's notes wait to be asked for. */
let isOpen = false;
/** @type {number | undefined} */
let patches;

function toggle() {
  isOpen = !isOpen;
  redraw();
}

export function showStatus() {
  const { state, isOffline } = store;
  document.body.classList.toggle("offline", isOffline);
  const advice = state?.battle === null ? "Is the game running?" : "Is abilium studio still running?";
  render(byId("offline"), isOffline && h("p", h("strong", "Disconnected. "), `${advice} Trying again…`));
  if (!state) return;

  const { pack, verdict } = state.content;
  if (patches !== undefined && state.content.patches > patches) toast("Patched with the saved pack.");
  patches = state.content.patches;
  const isBroken = verdict.errors.length > 0 || verdict.refusal !== null;
  const name = pack?.split(/[\\/]/).findLast(Boolean) ?? (state.battle ? "Built-in pack" : "Live game");
  document.title = `${isBroken ? "⚠ " : ""}${name} · Abilium studio`;
  const remarks = [
    verdict.warnings.length > 0 && counted(verdict.warnings.length, "warning"),
    verdict.notes.length > 0 && counted(verdict.notes.length, "patch note"),
  ].filter(Boolean).join(", ");
  render(
    byId("status"),
    h("span.pack", { set: { title: pack } }, name),
    !state.allows_edits && h("span.pill", "Read-only"),
    !isOffline && pill(state.content, state.battle !== null),
    remarks && !isBroken && button(".pill.warn", remarks, toggle, remarks),
  );
  render(byId("problems"), ...(isBroken || (isOpen && remarks) ? problems(state.content, isBroken) : []));
}

/** @param {Content} content @param {boolean} isBattle */
function pill({ pack, patches, verdict }, isBattle) {
  if (verdict.errors.length > 0) return h("span.pill.bad", counted(verdict.errors.length, "error"));
  if (verdict.refusal !== null) return h("span.pill.bad", "Not patched");
  if (pack === null) return isBattle && h("span.dim", "Run abilium studio PACK to edit your own");
  return h("span.pill.good", patches > 0 ? `Watching · patch ${patches}` : "Watching for saves");
}

/** @param {Content} content @param {boolean} isBroken */
function problems({ verdict }, isBroken) {
  const heading = isBroken
    ? h("h2.bad", "The saved pack is not in use. ", h("span", "The last good content runs on."))
    : h("h2", "Remarks on the pack", button(".quiet", "Close the remarks", toggle, "Close"));
  const remedy = store.state?.battle && " Save a fix, or restart the battle to try it from the beginning.";
  return [
    heading,
    h(
      "ul",
      verdict.refusal !== null &&
        h("li.bad", h("p", `It loads, but does not fit the running world: ${verdict.refusal}.`, remedy)),
      ...verdict.errors.map((it) => problem("bad", it)),
      ...verdict.warnings.map((it) => problem("warn", it)),
      ...verdict.notes.map((it) => h("li.plain", h("p", it))),
    ),
  ];
}

/** @param {string} tone @param {Problem} problem */
function problem(tone, { file, line, message, text }) {
  const place = [file, line].filter((part) => part !== null).join(":");
  // The message and the place are above already.
  const excerpt = text.split("\n").slice(1).filter((it) => !/^\s*(-->.*|\|)$/.test(it)).join("\n");
  return h(`li.${tone}`, h("p", place && h("code", place), message), excerpt && h("pre", excerpt));
}
