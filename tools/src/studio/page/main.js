// Puts the page together.

import { showActions } from "./actions.js";
import { byId, h, render } from "./dom.js";
import { showDummy } from "./dummy.js";
import { showKeys } from "./keys.js";
import { showLog } from "./log.js";
import { showMap } from "./map.js";
import { showStatus } from "./status.js";
import { keepFresh, redraw, show, store } from "./store.js";
import { showTransport } from "./transport.js";
import { showUnit } from "./unit.js";

function showTabs() {
  const current = location.hash === "#dummy" ? "dummy" : "battle";
  const isGame = store.state !== null && store.state.battle === null;
  const titles = { battle: isGame ? "World" : "Battle", dummy: "Training dummy" };
  const tabs = Object.entries(titles).map(([id, title]) => {
    byId(id).hidden = id !== current;
    return h("a", { set: { href: `#${id}`, "aria-current": id === current && "page" } }, title);
  });
  render(byId("tabs"), ...tabs);
}

[showTabs, showStatus, showMap, showTransport, showUnit, showActions, showLog, showDummy, showKeys].forEach(show);
window.addEventListener("hashchange", redraw);
window.addEventListener("resize", redraw);
redraw();
void keepFresh();
