import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { becomes, press, region, serve, shows, visit } from "./support.js";

const { url } = await serve();
const read = (file) => readFileSync(file, "utf8");
const heading = (page) => region(page, "Selected proposal").getByRole("heading", { level: 2 });
const status = (page) => region(page, "Latest run").getByRole("status");

visit("a run can be stopped", `${url}&page=run`, async (page) => {
  await press(page, "Start");
  await press(page, "Stop");
  await shows(status(page), "Stopped");
});

visit("a run on a class is watched to its proposals", `${url}&q=shipping`, async (page) => {
  await page.getByRole("link", { name: "Find tests for this class" }).click();
  await press(page, "Start");
  await shows(status(page), "Running");
  await shows(region(page, "Latest run").getByRole("heading"), /till\.Checkout/);
  await shows(page.getByRole("log"), /\w/);
  await shows(status(page), "Done");

  await page.getByRole("link", { name: /^Review \d+ proposals/ }).click();
  await shows(region(page, "Selected proposal"), /@Test[^]*It catches[^]*Checkout\.java:\d+/);
});

visit(
  "a surviving mutant leads to the proposal that catches it",
  `${url}&page=graph&source=till.Checkout`,
  async (page) => {
    await page.locator(".mutant", { hasText: "amount > 50" }).getByRole("link").click();
    await shows(region(page, "Selected proposal"), /Checkout\.shipping\(50\)/);
  },
);

visit("the keyboard rejects and restores", `${url}&page=review`, async (page) => {
  const first = await heading(page).innerText();
  await page.keyboard.press("j");
  await becomes(async () => (await heading(page).innerText()) === first, false);
  await page.keyboard.press("k");
  await shows(heading(page), first);

  await page.keyboard.press("r");
  await page.getByRole("dialog").waitFor();
  // Its letters are shortcuts too.
  await page.keyboard.type("just a quirk\n");
  await shows(region(page, "Proposals"), /Rejected/);
  assert.match(read("caseharden-decisions.toml"), /just a quirk/);

  await page.keyboard.press("k");
  await shows(region(page, "Selected proposal"), /Rejected: just a quirk/);
  await page.keyboard.press("u");
  await becomes(() => region(page, "Proposals").getByText("Rejected").count(), 0);

  await page.keyboard.press("?");
  await shows(page.getByRole("dialog"), /Apply the proposal/);
});

visit("applying by mouse or by key writes the test", `${url}&page=review`, async (page) => {
  const ways = [() => press(page, "Apply"), () => page.keyboard.press("a")];
  for (const [done, apply] of ways.entries()) {
    const method = `void ${(await heading(page).innerText()).split(".")[1]}(`;
    assert.ok(!read("test/till/CheckoutTest.java").includes(method));
    await apply();
    await becomes(() => region(page, "Proposals").getByText("Applied").count(), done + 1);
    assert.ok(read("test/till/CheckoutTest.java").includes(method));
  }
});
