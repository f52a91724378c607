// The real server and real Chromium, in the project that tests/page.rs has prepared.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

export const BINARY = process.env.CASEHARDEN_BINARY;
assert.ok(BINARY, "These tests need a project. Run them with `cargo test --test main page::`.");

/** Only keeps a failing test from hanging. */
const PATIENCE = 120_000;

function findChromium() {
  const name = process.env.CASEHARDEN_CHROMIUM || "chromium";
  const folders = process.env.PATH.split(delimiter);
  const found = folders.map((it) => resolve(it, name)).find(existsSync);
  assert.ok(
    found,
    `There is no ${name}. Run \`scripts/setup --tests\` or set CASEHARDEN_CHROMIUM.`,
  );
  return found;
}

const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
const servers = [];
after(() => Promise.all([browser.close(), ...servers.map((it) => it.stop())]));

export async function serve(...words) {
  const child = spawn(BINARY, ["serve", ...words, "--port", "0", "--no-open", "--json"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  let printed = "";
  for await (const line of createInterface({ input: child.stdout })) {
    printed += line;
    if (line.endsWith("}")) break;
  }
  assert.ok(printed, "The server ended without giving its address.");
  const server = { ...JSON.parse(printed), stop: () => (child.kill(), ended) };
  servers.push(server);
  return server;
}

/** A test on a fresh page, which also fails on a script's error, an alert or an outside request. */
export function visit(name, address, steps) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE);
    const home = address.split("#")[0];
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (alert) => (faults.push("an alert"), alert.dismiss()));
    page.on("request", (it) => it.url().startsWith(home) || faults.push(it.url()));
    page.on("console", (it) => /Content Security/.test(it.text()) && faults.push(it.text()));
    try {
      await page.goto(address);
      await steps(page);
    } catch (error) {
      console.error(`The page showed:\n${await page.locator("body").innerText()}`, faults);
      throw error;
    } finally {
      await page.close();
    }
    assert.deepEqual(faults, []);
  });
}

/** Waits until `read` gives the expected value, or text that matches it. */
export async function becomes(read, expected) {
  const isPattern = expected instanceof RegExp;
  const fits = (it) => (isPattern ? expected.test(it) : isDeepStrictEqual(it, expected));
  const deadline = Date.now() + PATIENCE;
  let actual = await read();
  for (; !fits(actual) && Date.now() < deadline; actual = await read()) await sleep(25);
  (isPattern ? assert.match : assert.deepEqual)(actual, expected);
}

export const shows = (locator, expected) => becomes(() => locator.innerText(), expected);

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const turnTo = (page, name) => page.getByRole("navigation").getByText(name).click();

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Waits until the graph's table has just these nodes. */
export function hasNodes(page, labels) {
  const names = page.getByRole("table", { name: "Nodes" }).locator(".name");
  return becomes(async () => (await names.allTextContents()).sort(), labels.toSorted());
}

/** The room that the graph leaves below itself. */
const ZOOM_BUTTONS = 20;

/** Moves the pointer along the middle of the canvas until a tooltip has this text. */
export async function pointAt(page, text) {
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  let across = 0;
  await becomes(async () => {
    across = (across + 24) % width;
    await page.mouse.move(x + across, y + (height - ZOOM_BUTTONS) / 2);
    // The canvas looks under the pointer once a frame, and the tooltip follows in the next.
    for (let frame = 0; frame < 3; frame++) {
      await page.evaluate(() => new Promise(window.requestAnimationFrame));
    }
    return (await page.getByRole("tooltip").allInnerTexts()).join();
  }, text);
}
