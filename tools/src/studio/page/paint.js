// Draws a frame: as discs with health rings from close by, and as pixels from afar.

/** @import { Camera } from "./camera.js" */
/** @import { Frame, Point } from "./protocol.js" */

import { SIDE_COLOURS } from "./format.js";

const TURN = 2 * Math.PI;
/** The least radius, in CSS pixels, of a disc and of one with letters. */
const LEAST = { disc: 4, lettered: 9 };

/** @typedef {{ sides: string[], ground: string, rule: string, text: string, corpse: string }} Palette */

/** Kept between frames, since it is megabytes. @type {ImageData | undefined} */
let image;

/** The style sheet's colours, which are all `#rrggbb`. @returns {Palette} */
function palette() {
  const style = getComputedStyle(document.documentElement);
  const [ground, rule, text, corpse] = ["page", "rule", "text", "corpse"].map(colour);
  const sides = Array.from({ length: SIDE_COLOURS }, (_, side) => colour(`side${side}`));
  return { sides, ground, rule, text, corpse };

  /** @param {string} name */
  function colour(name) {
    return style.getPropertyValue(`--${name}`).trim();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera It may have moved since the frame was asked for.
 * @param {Frame} frame
 * @param {string[]} labels For each template.
 */
export function paint(context, camera, frame, labels) {
  const [colours, ratio] = [palette(), context.canvas.width / camera.size[0]];
  const [origin, corner] = [camera.toScreen(frame.window.from), camera.toScreen(frame.window.to)];
  const step = origin.map((start, axis) => (corner[axis] - start) / 65535);
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  if (frame.heading.is_detailed && camera.radius >= LEAST.disc) {
    context.fillStyle = colours.ground;
    context.fillRect(0, 0, ...camera.size);
    discs(context, frame.dots, { origin, step, radius: camera.radius }, colours, labels);
  } else {
    const [start, stride] = [origin, step].map((pair) => pair.map((it) => it * ratio));
    const radius = Math.min(camera.radius, LEAST.disc) * ratio;
    pixels(context, frame.dots, { origin: start, step: stride, radius }, colours);
  }
  const { selected, target } = frame.heading;
  if (selected) {
    const aim = target && camera.toScreen(target);
    highlight(context, camera.toScreen(selected), aim, Math.max(camera.radius, LEAST.disc) + 5, colours);
  }
}

/** @typedef {{ origin: number[], step: number[], radius: number }} Layout */

/**
 * @param {CanvasRenderingContext2D} context @param {Uint16Array} dots @param {Layout} layout
 * @param {Palette} colours @param {string[]} labels
 */
function discs(context, dots, { origin, step, radius }, colours, labels) {
  const ring = Math.max(1.5, radius * 0.2);
  context.font = `600 ${Math.round(radius * 0.78)}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineWidth = ring;
  // The living stand on the dead.
  for (const isDead of [true, false]) {
    for (let at = 0; at < dots.length; at += 4) {
      const health = dots[at + 3] >> 8;
      if ((health === 0) !== isDead) continue;
      const [x, y] = [origin[0] + dots[at] * step[0], origin[1] + dots[at + 1] * step[1]];
      const colour = colours.sides[(dots[at + 3] & 255) % SIDE_COLOURS];
      context.beginPath();
      if (isDead) {
        const arm = radius * 0.35;
        for (const slope of [arm, -arm]) {
          context.moveTo(x - arm, y - slope);
          context.lineTo(x + arm, y + slope);
        }
        context.strokeStyle = `${colour}55`;
        context.stroke();
        continue;
      }
      context.arc(x, y, radius, 0, TURN);
      for (const coat of [colours.ground, `${colour}38`]) {
        context.fillStyle = coat;
        context.fill();
      }
      context.beginPath();
      context.arc(x, y, radius - ring / 2, -TURN / 4, TURN * (health / 255 - 1 / 4));
      context.strokeStyle = colour;
      context.stroke();
      if (radius >= LEAST.lettered) {
        context.fillStyle = colours.text;
        context.fillText(labels[dots[at + 2]] ?? "", x, y + 0.5);
      }
    }
  }
}

/** As a pixel of an image on a little-endian machine. @param {string} colour */
function packed(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return (red | (green << 8) | (blue << 16) | (255 << 24)) >>> 0;
}

/**
 * @param {CanvasRenderingContext2D} context @param {Uint16Array} dots @param {Layout} layout
 * @param {Palette} colours
 */
function pixels(context, dots, { origin, step, radius }, colours) {
  const { width, height } = context.canvas;
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  const [ground, corpse, sides] = [packed(colours.ground), packed(colours.corpse), colours.sides.map(packed)];
  const screen = new Uint32Array(image.data.buffer).fill(ground);
  const size = Math.max(1, Math.ceil(2 * radius));
  const [left, top, across, down] = [...origin.map((it) => it + (1 - size) / 2), ...step];
  for (let at = 0; at < dots.length; at += 4) {
    const x = Math.floor(left + dots[at] * across);
    const y = Math.floor(top + dots[at + 1] * down);
    if (x < 0 || y < 0 || x + size > width || y + size > height) continue;
    const isDead = dots[at + 3] < 256;
    const colour = isDead ? corpse : sides[(dots[at + 3] & 255) % SIDE_COLOURS];
    for (let row = y * width + x; row < (y + size) * width; row += width) {
      for (let pixel = row; pixel < row + size; pixel++) {
        if (!isDead || screen[pixel] === ground) screen[pixel] = colour;
      }
    }
  }
  context.putImageData(image, 0, 0);
}

/**
 * Rings the selected unit, and points at the target of its cast.
 * @param {CanvasRenderingContext2D} context @param {Point} unit @param {Point | null} target
 * @param {number} radius @param {Palette} colours
 */
function highlight(context, [x, y], target, radius, colours) {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
  if (target && Math.hypot(target[0] - x, target[1] - y) > 2 * radius) {
    const angle = Math.atan2(target[1] - y, target[0] - x);
    const [dx, dy] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
    context.moveTo(x + dx, y + dy);
    context.lineTo(target[0] - dx, target[1] - dy);
  }
  for (const [colour, width] of /** @type {const} */ ([[colours.ground, 6], [colours.text, 2]])) {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.stroke();
  }
}
