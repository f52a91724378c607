import assert from "node:assert/strict";
import { becomes, pointAt, region, serve, shows, turnTo, visit } from "./support.js";

const { url } = await serve("classes");
const NAME = /<img src=x onerror=alert\(1\)>/;

visit("with no source, methods are listed and nothing can be run", url, async (page) => {
  await becomes(() => region(page, "Ranked gaps").textContent(), NAME);
  await shows(page.getByRole("table", { name: "Methods" }), NAME);
  const views = await page.getByRole("navigation").getByRole("link").allTextContents();
  assert.deepEqual(views, ["Gaps", "Graph", "Coverage"]);

  await turnTo(page, "Graph");
  await pointAt(page, NAME);
  await page.getByRole("combobox", { name: "Start from a method" }).fill("<img");
  await shows(page.getByRole("listbox"), NAME);
  assert.equal(await page.locator("img").count(), 0);
});
