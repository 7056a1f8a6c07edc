// The map: fetching its frames, and the pointer on it.

/** @import { Frame, Plane, Point } from "./protocol.js" */

import { fetchFrame } from "./api.js";
import { Camera } from "./camera.js";
import { showCensus } from "./census.js";
import { button, byId, h, icon, menu, render } from "./dom.js";
import { figure, initials } from "./format.js";
import { paint } from "./paint.js";
import { order, store } from "./store.js";

/** The least time from one request to the next, and the longest rest after a slow answer. */
const FRAME_MS = 30;
/** A press that moves less than this many pixels is a click. */
const SLACK = 4;

const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
const context = canvas.getContext("2d", { alpha: false });
const camera = new Camera();
/** @type {Frame | null} */
let frame = null;
let isPaintDue = false;
/** Whether to fit the next frame even if everyone is in view. */
let isFitDue = true;
/** @type {{ start: Point, last: Point, isDrag: boolean } | null} */
let press = null;
/** The selected unit, once the camera has had the chance to go to it. @type {string | undefined} */
let visited;

function repaint() {
  if (isPaintDue) return;
  isPaintDue = true;
  requestAnimationFrame(() => {
    isPaintDue = false;
    const [width, height] = camera.size.map((it) => Math.ceil(it * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const labels = store.names.templates.map((it) => initials(it.name));
    if (context && frame) paint(context, camera, frame, labels);
  });
}

export function fit() {
  isFitDue = camera.isFitting = true;
}

/** About the selected unit if that is in view. @param {number} factor */
export function zoom(factor) {
  const selected = frame?.heading.selected;
  camera.zoom(factor, camera.toScreen(selected && camera.shows(selected) ? selected : camera.centre));
  repaint();
}

/** @param {Point} pixels */
export function pan(pixels) {
  camera.pan(pixels);
  repaint();
}

/** @param {Frame} fresh @param {string | undefined} unit Who was selected when it was asked for. */
function take(fresh, unit) {
  const { bounds, selected } = fresh.heading;
  if (bounds && !frame?.heading.bounds) {
    const [, y, z] = bounds[1].map((most, axis) => most - bounds[0][axis]);
    camera.plane = z > y ? "xz" : "xy";
  }
  frame = fresh;
  if (camera.isFitting) camera.fit(fresh.heading, isFitDue);
  else if (unit !== visited && selected && !camera.shows(selected)) camera.centre = selected;
  isFitDue &&= !bounds;
  visited = unit;
  repaint();
}

async function keepFetching() {
  let fetched = "";
  for (;;) {
    const [{ state, orders }, began] = [store, performance.now()];
    // While a battle is paused, only these can change what is to be seen.
    const causes = [camera.window, orders, state?.time, state?.content.patches, state?.log.edition];
    const wanted = JSON.stringify(causes);
    const isStale = isFitDue || wanted !== fetched || !state?.battle?.is_paused;
    if (state && isStale && !store.isOffline && !document.hidden && canvas.clientWidth > 0) {
      // The store notices a lost connection, and says so.
      const fresh = await fetchFrame(camera.window).catch(() => null);
      if (fresh) take(fresh, state.unit?.id);
      fetched = fresh ? wanted : "";
    }
    // Each frame costs the world a pass over all its units, so a slow one is followed by a rest.
    const taken = performance.now() - began;
    const rest = Math.max(FRAME_MS - taken, Math.min(taken, FRAME_MS));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}

/** @param {MouseEvent} event @returns {Point} */
function pointOf(event) {
  return [event.offsetX, event.offsetY];
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  press = { start: pointOf(event), last: pointOf(event), isDrag: false };
});
canvas.addEventListener("pointermove", (event) => {
  if (!press) return;
  const [x, y] = pointOf(event);
  press.isDrag ||= Math.hypot(x - press.start[0], y - press.start[1]) > SLACK;
  if (!press.isDrag) return;
  pan([x - press.last[0], y - press.last[1]]);
  press.last = [x, y];
});
canvas.addEventListener("pointerup", (event) => {
  if (press && !press.isDrag) {
    const within = (camera.radius + 10) / camera.scale;
    void order({ call: "pick", at: camera.toWorld(pointOf(event)), within, plane: camera.plane });
  }
  press = null;
});
canvas.addEventListener("pointercancel", () => (press = null));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
  camera.zoom(Math.exp(-pixels / 400), pointOf(event));
  repaint();
}, { passive: false });
new ResizeObserver(() => {
  if (canvas.clientWidth === 0 || canvas.clientHeight === 0) return;
  camera.size = [canvas.clientWidth, canvas.clientHeight];
  if (frame && camera.isFitting) camera.fit(frame.heading, true);
  repaint();
}).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
void keepFetching();

export function showMap() {
  if (!frame) return;
  const { bounds, one_in, teams } = frame.heading;
  const hasDepth = bounds !== null && bounds[0][2] !== bounds[1][2];
  showCensus(teams);
  render(
    byId("map-tools"),
    one_in > 1 && h("span.pill", `Showing 1 in ${figure(one_in)}`),
    hasDepth && menu("Axes", [["xy", "x, y"], ["xz", "x, z"]], camera.plane, (plane) => {
      camera.plane = /** @type {Plane} */ (plane);
      fit();
    }),
    button("", "Zoom in (+)", () => zoom(1.5), icon("M3 8h10M8 3v10")),
    button("", "Zoom out (−)", () => zoom(1 / 1.5), icon("M3 8h10")),
    button("", "Show everyone (F)", fit, icon("M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3")),
  );
}
