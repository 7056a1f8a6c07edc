// Starts `abilium studio` on a pack of its own, and a browser on its page.

/** @import { TestContext } from "node:test" */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** Only keeps a failure from hanging. Nothing waits for a fixed time. */
const PATIENCE_MS = 90_000;

export const DUEL = await readFile(new URL("../tests/studio/duel.toml", import.meta.url), "utf8");

export function launchBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "chromium is not on the PATH; install it, or set CHROMIUM");
  return chromium.launch({ executablePath, timeout: PATIENCE_MS });
}

/** @param {string} variable Names the program. @param {string[]} args */
export async function serve(variable, args) {
  const program = process.env[variable];
  assert(program, `${variable} must name the program; .ci/studio sets it`);
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  let complaints = "";
  child.stderr.on("data", (text) => (complaints += text));
  const ended = once(child, "close");
  const failed = ended.then(() => assert.fail(`${program} has ended: ${complaints}`));
  const [address] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const stop = async () => {
    child.kill();
    await ended;
  };
  return { address: String(address), pid: child.pid, stop };
}

/**
 * Opens a page, and fails the test if that throws, breaks its policy or asks another host for anything.
 * @param {TestContext} test @param {import("playwright-core").Browser} browser @param {string} address
 */
export async function visit(test, browser, address) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "dark" });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (it) => it.url().startsWith(`${address}/`) || faults.push(it.url()));
  page.on("console", (it) => {
    // The browser also reports each refused call, and each try while the studio is away.
    const isCall = it.location().url === `${address}/call`;
    if (it.type() === "error" && !isCall) faults.push(it.text());
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** @param {TestContext} test @param {import("playwright-core").Browser} browser */
export async function openDuel(test, browser, text = DUEL) {
  const folder = await mkdtemp(join(tmpdir(), "abilium-studio-"));
  const pack = join(folder, "duel.toml");
  const save = (/** @type {string} */ text) => writeFile(pack, text);
  await save(text);
  const start = async (/** @type {string} */ port) => {
    const studio = await serve("ABILIUM", ["studio", pack, "--entities", "2", "--port", port]);
    test.after(studio.stop);
    return studio;
  };
  const studio = await start("0");
  test.after(() => rm(folder, { recursive: true }));
  const page = await visit(test, browser, studio.address);
  return { page, save, stop: studio.stop, startAgain: () => start(new URL(studio.address).port) };
}
