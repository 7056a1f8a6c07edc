// Which part of the world the map shows. The world's second axis points up the screen.

/** @import { Heading, Plane, Point, Window } from "./protocol.js" */

/** The share of the view that is fetched beyond each edge, so that a drag shows no gap. */
const MARGIN = 0.1;
const MOST_RADIUS = 22;

export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  /** CSS pixels to a unit of length. */
  scale = 1;
  /** In CSS pixels. @type {Point} */
  size = [1, 1];
  /** @type {Plane} */
  plane = "xy";
  /** The usual distance between neighbours. */
  spacing = 1;
  /** Whether it keeps everyone in view, as it does until the designer moves it. */
  isFitting = true;

  /** Of a unit, in CSS pixels. */
  get radius() {
    return Math.min(MOST_RADIUS, 0.34 * this.spacing * this.scale);
  }

  /** @returns {Window} */
  get window() {
    const [width, height] = this.size;
    const from = this.toWorld([-MARGIN * width, (1 + MARGIN) * height]);
    return { from, to: this.toWorld([(1 + MARGIN) * width, -MARGIN * height]), plane: this.plane };
  }

  /** @param {Point} point @returns {Point} */
  toScreen([x, y]) {
    const { centre, scale, size } = this;
    return [size[0] / 2 + (x - centre[0]) * scale, size[1] / 2 - (y - centre[1]) * scale];
  }

  /** @param {Point} point @returns {Point} */
  toWorld([x, y]) {
    const { centre, scale, size } = this;
    return [centre[0] + (x - size[0] / 2) / scale, centre[1] - (y - size[1] / 2) / scale];
  }

  /** @param {Point} point In the world. */
  shows(point) {
    return this.toScreen(point).every((at, axis) => at >= 0 && at <= this.size[axis]);
  }

  /**
   * Takes in everyone. Unless it is forced it waits until somebody is out of view, and so holds still.
   * @param {Heading} heading
   * @param {boolean} isForced
   */
  fit({ bounds, teams }, isForced) {
    if (!bounds) return;
    const up = this.plane === "xy" ? 1 : 2;
    const [least, most] = bounds.map((it) => /** @type {Point} */ ([it[0], it[up]]));
    if (!isForced && this.shows(least) && this.shows(most)) return;
    const [width, height] = [most[0] - least[0], most[1] - least[1]];
    const count = teams.flatMap((it) => it.templates).reduce((sum, it) => sum + it.alive + it.dead, 0);
    this.spacing = Math.max(Math.sqrt((width * height) / count), Math.max(width, height) / count) || 1;
    const border = 2 * this.spacing + 0.06 * Math.max(width, height);
    this.scale = Math.min(this.size[0] / (width + border), this.size[1] / (height + border));
    this.centre = [least[0] + width / 2, least[1] + height / 2];
  }

  /** @param {Point} pixels */
  pan([x, y]) {
    this.centre = [this.centre[0] - x / this.scale, this.centre[1] + y / this.scale];
    this.isFitting = false;
  }

  /** @param {number} factor @param {Point} about The pixel that stays where it is. */
  zoom(factor, about) {
    const held = this.toWorld(about);
    this.scale = Math.min(Math.max(this.scale * factor, 1e-3 / this.spacing), 1e5 / this.spacing);
    const [x, y] = this.toScreen(held);
    this.pan([about[0] - x, about[1] - y]);
  }
}
