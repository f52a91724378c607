import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { becomes, press, region, serve, shows, turnTo, visit } from "./support.js";

const { url } = await serve();

async function choose(page, files) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    press(page, "Choose files"),
  ]);
  await chooser.setFiles(files);
}

const origins = (page) =>
  region(page, "Uploads").getByRole("heading", { level: 3 }).allTextContents();

visit("with no coverage, the gaps offer to measure the suite", url, async (page) => {
  await page.getByRole("link", { name: "Measure the suite" }).click();
  await press(page, "Start");
  await shows(region(page, "Latest run").getByRole("status"), "Done");

  await turnTo(page, "Gaps");
  await shows(page.getByLabel("Overview"), /Methods covered\s+\d+% 2 of/);
});

visit("an upload gets its origin and its counters", `${url}&page=coverage`, async (page) => {
  await page.getByLabel("Its origin").selectOption("system");
  await choose(page, "sale.exec");

  await becomes(() => origins(page), ["manual", "system"]);
  await shows(region(page, "Uploads"), /sale\.exec/);
  const row = page.getByRole("table", { name: "By origin" }).getByRole("row", { name: /^system/ });
  await shows(row.getByRole("cell").nth(1), /^\d+%\s+2\/10/);
});

visit(
  "the origin decides what is covered",
  `${url}&page=graph&source=till.Checkout`,
  async (page) => {
    // Only the sale calls total, only the suite calls points, and both pay for shipping.
    const signs = [5, 16, 12].map((line) => page.locator(`[data-line="${line}"]`).getByRole("img"));
    const states = () => Promise.all(signs.map((it) => it.getAttribute("aria-label")));
    await becomes(states, ["Covered", "Covered", "Covered"]);
    await press(page, "manual");
    await becomes(states, ["Uncovered", "Covered", "Covered"]);
    await press(page, "system");
    await becomes(states, ["Covered", "Uncovered", "Covered"]);
    await page.getByLabel("Only this origin").check();
    await becomes(states, ["Covered", "Uncovered", "Uncovered"]);
  },
);

visit("a file of the wrong kind is refused", `${url}&page=coverage`, async (page) => {
  await choose(page, { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Milk") });

  await shows(page.getByRole("alert"), /notes\.txt/i);
  assert.doesNotMatch(await region(page, "Uploads").innerText(), /notes/);
});

visit("a file over the limit is not sent", `${url}&page=coverage`, async (page) => {
  const posts = [];
  page.on("request", (it) => it.method() === "POST" && posts.push(it.url()));
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new window.DataTransfer();
    // Its parts are all the same megabyte, so it takes no memory.
    const parts = Array(257).fill(new window.Blob([new Uint8Array(2 ** 20)]));
    transfer.items.add(new window.File(parts, "huge.exec"));
    return transfer;
  });
  await region(page, "Add coverage").dispatchEvent("drop", { dataTransfer });

  await shows(page.getByRole("alert"), /huge\.exec is over the limit/);
  assert.deepEqual(posts, []);
});

visit(
  "a dropped file makes an origin, which goes once confirmed",
  `${url}&page=coverage`,
  async (page) => {
    await page.getByLabel("Its origin").selectOption({ label: "A new origin…" });
    await page.getByLabel("Name of the new origin").fill("nightly");
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new window.DataTransfer();
        transfer.items.add(new window.File([new Uint8Array(bytes)], "night.exec"));
        return transfer;
      },
      [...readFileSync("sale.exec")],
    );
    await region(page, "Add coverage").dispatchEvent("drop", { dataTransfer });
    await page.getByRole("link", { name: "nightly" }).click();
    assert.match(page.url(), /view=origin%3Anightly/);

    await press(page, "Remove nightly");
    await press(page, "Cancel");
    assert.ok((await origins(page)).includes("nightly"));
    await press(page, "Remove nightly");
    await press(page, "Remove");
    await becomes(() => origins(page), ["manual", "system"]);
    await becomes(() => page.url().includes("nightly"), false);
  },
);
