// Numbers and names as the page prints them.

/** @import { Timer } from "./protocol.js" */

const plain = [0, 1, 2, 3, 4].map((it) => new Intl.NumberFormat("en", { maximumFractionDigits: it }));

/**
 * To so many decimals, unless that would hide it. JSON turns what is not finite into null.
 * @param {number | null} value
 */
export function figure(value, decimals = 2) {
  if (value === null) return "∞";
  const size = Math.abs(value);
  const isExtreme = size >= 1e12 || (size > 0 && size < 0.5 * 10 ** -decimals);
  const text = isExtreme ? value.toPrecision(2) : plain[decimals].format(value + 0);
  return text.replace(/^-/, "−");
}

/** @param {number} value */
export function signed(value, decimals = 2) {
  return (value < 0 ? "" : "+") + figure(value, decimals);
}

/** As in `1:05.25`. @param {number} seconds */
export function clock(seconds, decimals = 2) {
  const rounded = Number(Math.max(0, seconds).toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals);
  return `${Math.floor(rounded / 60)}:${rounded % 60 < 10 ? "0" : ""}${rest}`;
}

/** @param {Timer} timer */
export function timeLeft({ remaining, clock }) {
  return clock ? `${figure(remaining)} ${clock}` : `${remaining.toFixed(1)} s`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Two letters for a template: `Kn` for Knight, `FM` for FireMage. @param {string} name */
export function initials(name) {
  const [first = "", ...rest] = name.slice(name.lastIndexOf(".") + 1);
  return first + (rest.find((letter) => /[\p{Lu}\d]/u.test(letter)) ?? rest[0] ?? "");
}

export const SIDE_COLOURS = 6;

/** The class that gives a team its colour. @param {number} side */
export function sideClass(side) {
  return `side${side % SIDE_COLOURS}`;
}
