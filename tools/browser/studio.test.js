// The studio's page, used as a designer would.

/** @import { Locator, Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { DUEL, launchBrowser, openDuel, serve, visit } from "./rig.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Waits until it has this text. @param {Locator} locator @param {string | RegExp} text */
function shows(locator, text) {
  return locator.filter({ hasText: text }).first().waitFor();
}

/** @param {Page} page @param {string} name */
function press(page, name) {
  return page.getByRole("button", { name }).click();
}

/** @param {Page} page */
async function pause(page) {
  await press(page, "Pause (Space)");
  await page.getByRole("button", { name: "Play (Space)" }).waitFor();
}

/** The middle of what the map has drawn in a side's colour, once it holds a whole unit. @param {Page} page */
async function spotOf(page, side = 0) {
  const spot = await page.waitForFunction((side) => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("map"));
    const colour = getComputedStyle(canvas).getPropertyValue(`--side${side}`).trim();
    const wanted = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let [x, y, count] = [0, 0, 0];
    for (let at = 0; at < pixels.length / 4; at++) {
      if (wanted.some((part, channel) => pixels[4 * at + channel] !== part)) continue;
      [x, y, count] = [x + (at % canvas.width), y + Math.floor(at / canvas.width), count + 1];
    }
    return count > 200 && { x: x / count, y: y / count };
  }, side, { polling: 100 });
  return /** @type {{ x: number, y: number }} */ (await spot.jsonValue());
}

test("a designer explains a hit, changes it, breaks the pack and rewinds", async (test) => {
  const { page, save } = await openDuel(test, browser);
  const [clock, why] = [page.getByLabel("Game time"), page.getByRole("region", { name: "Explanation" })];
  const [hits, health] = [page.locator("#log .dealt b"), page.locator(".health b")];
  await shows(page.locator("#unit"), "No unit is selected");
  await pause(page);

  await page.locator("#map").click({ position: await spotOf(page) });
  await shows(page.locator("#unit h2"), "Knight 0");
  await page.keyboard.press("Shift+ArrowRight");
  await hits.filter({ hasText: /^26$/ }).last().click();
  await shows(why, "Wolf 1 takes 26 Physical damage from Knight 0");
  assert.deepEqual(await why.locator(".steps > li > b").allTextContents(), ["30", "26", "26"]);
  assert.match(await why.innerText(), /source\.Power = 10[^]*target\.Armor = 4[^]*Slash of Knight 0/);

  await save(DUEL.replace("Power * 3", "Power * 10"));
  await shows(page.locator("#status"), "patch 1");
  const atPatch = { time: await clock.innerText(), health: await health.innerText() };
  await press(page, "Play (Space)");
  await shows(hits, /^96$/);

  await save(DUEL.replace("Power * 3", "Powr * 200"));
  const line = 1 + DUEL.split("\n").findIndex((it) => it.startsWith("Cut"));
  await shows(page.locator("#problems"), `duel.toml:${line}`);
  assert.match(await page.locator("#problems").innerText(), /Powr[^]*did you mean `Power`/);
  await pause(page);
  const count = await hits.count();
  await page.keyboard.press("Shift+ArrowRight");
  await hits.nth(count).waitFor();
  assert.equal(await hits.last().innerText(), "96");
  assert.notEqual(await health.innerText(), atPatch.health);

  await page.getByRole("slider", { name: "Timeline" }).click({ position: { x: 1, y: 10 } });
  await shows(clock, atPatch.time);
  assert.equal(await health.innerText(), atPatch.health);
  assert.equal(await hits.last().innerText(), "26");

  await save(DUEL);
  await page.locator("#problems").waitFor({ state: "hidden" });
});

test("the keys select, step and explain, and the designer can meddle", async (test) => {
  const { page } = await openDuel(test, browser);
  const [clock, unit] = [page.getByLabel("Game time"), page.locator("#unit")];
  await pause(page);
  await page.keyboard.press("r");
  await shows(clock, "0:00.00");
  await page.keyboard.press("n");
  await shows(unit, "Knight 0");
  await page.keyboard.press("ArrowRight");
  await shows(clock, "0:00.02");

  await press(page, "Use Shout");
  await shows(unit.locator(".attribute"), /^Power1510 base\+5 Rage$/);
  await shows(unit.locator(".bar.effect"), /Rage.*500\.0 s/);
  await press(page, "Use Shout");
  await shows(page.locator("#toast"), "Knight 0 cannot use Shout");
  await page.getByLabel("Ability to cast").selectOption("Claw");
  await press(page, "Cast on it");
  await shows(page.locator("#log .silent"), "Temper.triggers[0] is silent");
  await page.keyboard.press("ArrowUp");
  await shows(page.locator("#explanation"), "its `when` does not hold");
  await page.keyboard.press("ArrowUp");
  await shows(page.locator("#explanation"), "rolled");

  await page.getByLabel("Effect to apply").selectOption("Doom");
  await press(page, "Apply the effect");
  await shows(page.locator("#outcome p"), "Wilds wins");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await shows(unit, "No unit is selected");
  await page.keyboard.press("?");
  await shows(page.getByRole("dialog"), "Pause or play");
});

test("the dummy follows its form and the pack", async (test) => {
  const { page, save } = await openDuel(test, browser);
  const total = page.locator(".total b");
  await page.getByRole("link", { name: "Training dummy" }).click();
  await page.getByLabel("Seeds").fill("2");
  await page.getByLabel("Seconds").fill("10");
  await page.keyboard.press("Enter");
  await shows(page.locator("#results"), /in 2 fights of 10 s.*Shout/);
  await press(page, "Leave Shout out");
  await shows(total, /^26$/);

  await page.getByLabel("Chart against").selectOption("Power");
  await shows(page.locator(".chart"), "Base of Power");
  const values = await page.locator(".chart .value").allTextContents();
  assert.deepEqual([values.length, values[0], values[5], values[10]], [11, "0", "26", "56"]);
  await save(DUEL.replace("Power * 3", "Power * 10"));
  await shows(total, /^96$/);

  await page.getByLabel("To", { exact: true }).fill("-5");
  await page.keyboard.press("Enter");
  await shows(page.locator("#results"), "the lower first");
});

test("markup in the content stays text", async (test) => {
  const markup = "<img src=icon.svg id=intruder>";
  const { page, save } = await openDuel(test, browser, DUEL.replace("Town", markup));
  await press(page, "Select the next Knight");
  await shows(page.locator("#census"), markup);
  await shows(page.locator("#unit"), markup);
  await save(`"${markup}" = 1\n${DUEL}`);
  await shows(page.locator("#problems"), markup);
  assert.equal(await page.locator("#intruder").count(), 0);
});

test("the page says when the studio has gone, and finds the next", async (test) => {
  const { page, stop, startAgain } = await openDuel(test, browser);
  await press(page, "Select the next Wolf");
  await shows(page.locator("#log"), "Graze");
  await stop();
  await shows(page.getByRole("alert"), "Disconnected");
  await startAgain();
  await shows(page.locator("#unit"), "No unit is selected");
  assert.equal(await page.getByRole("alert").innerText(), "");
});

test("a game serves the page for its own world, read-only", async (test) => {
  const game = await serve("ABILIUM_GAME", []);
  test.after(game.stop);
  const page = await visit(test, browser, game.address);
  await press(page, "Select the next Troll");
  await shows(page.locator("#log .taken"), "Burn from Mage");
  await shows(page.locator("#log .event"), "loses Burn");
  await shows(page.locator("#status"), "Read-only");
  assert.equal(await page.getByLabel("Axes").inputValue(), "xz");
  assert.equal(await page.locator("#inspector button, #transport button").count(), 0);
});
