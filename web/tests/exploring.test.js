import assert from "node:assert/strict";
import { becomes, hasNodes, pointAt, press, region, serve, shows, visit } from "./support.js";

const server = await serve();
const graph = (fields) => `${server.url}&page=graph&${new URLSearchParams(fields)}`;
const pointedLine = (page) => page.locator(".line[aria-current] code");
const [MAIN, REFUND, FEE] = ["Main.main(String[])", "Refunds.refund(int)", "Refunds.fee(int)"];

visit("a gap shows the condition that blocks the way to it", server.url, async (page) => {
  await page.getByLabel("Filter by name").fill("Refunds.refund");
  const gap = region(page, "Selected gap");
  await shows(gap.getByRole("heading"), REFUND);
  await shows(gap.getByRole("list"), /Main\.main[^]*equals\("refund"\)[^]*Refunds\.refund/);

  await gap.getByRole("button", { name: /this condition/ }).click();
  await shows(pointedLine(page), /equals\("refund"\)/);
  await shows(page.locator(".line[aria-current]").getByRole("img"), /1\/2/);

  await gap.getByRole("link", { name: "Show in graph" }).click();
  await press(page, "Table");
  await hasNodes(page, [REFUND, FEE]);
});

visit("gaps come in pages, and j moves through them", server.url, async (page) => {
  await press(page, "Next gaps");
  const rank = page.locator("tr[aria-current=true] td").first();
  await shows(rank, "51");
  await page.keyboard.press("j");
  await shows(rank, "52");
});

visit("root, direction and level live in the address", graph({ shape: "table" }), async (page) => {
  await page.getByRole("combobox", { name: "Start from a method" }).fill("refund");
  await page.getByRole("option", { name: REFUND }).click();
  await hasNodes(page, [REFUND, FEE]);
  await press(page, "Callers");
  await hasNodes(page, [REFUND, MAIN]);
  await press(page, "Classes");
  await hasNodes(page, ["Refunds", "Main"]);

  assert.ok(!page.url().includes(server.token));
  await page.reload();
  await hasNodes(page, ["Refunds", "Main"]);
  await page.goBack();
  await hasNodes(page, [REFUND, MAIN]);
});

visit(
  "classes show what they inherit",
  graph({ shape: "table", level: "class", root: "till.Discounts$A" }),
  async (page) => {
    await shows(page.getByRole("table", { name: "Nodes" }), /A implements it/);
  },
);

visit(
  "a bundle opens into its targets",
  graph({ shape: "table", root: "till.Checkout#total" }),
  async (page) => {
    const targets = page.locator(".name", { hasText: /Discounts.[A-I]\.on/ });
    const expand = page.getByRole("button", { name: /^Expand Discount\.on/ });
    await shows(expand, "+9");
    assert.equal(await targets.count(), 0);
    await expand.click();
    await becomes(() => targets.count(), 9);
  },
);

visit(
  "the canvas explains an edge and a node, and opens each",
  graph({ root: "till.Refunds#refund" }),
  async (page) => {
    // The canvas takes a moment to learn where things are after it has moved them.
    const opens = (tooltip, line) =>
      becomes(async () => {
        const shown = (await pointedLine(page).allInnerTexts()).join();
        if (line.test(shown)) return shown;
        await pointAt(page, tooltip);
        await page.mouse.down();
        await page.mouse.up();
        return shown;
      }, line);
    await opens(/A direct call/, /amount - fee\(amount\)/);
    await opens(/^Refunds\.fee[^]*Uncovered · complexity 3/, /amount > 1000/);
  },
);

visit(
  "a graph that is cut short says so",
  graph({ root: "till.Tall", shape: "forces" }),
  async (page) => {
    await shows(region(page, "Call graph").getByRole("status"), /75/);
    await shows(page.getByRole("list", { name: "Legend" }), /75 nodes/);
  },
);

visit(
  "a long file has only the lines in sight",
  graph({ source: "till.Tall", node: "till.Tall#m1200()I" }),
  async (page) => {
    await shows(pointedLine(page), /return 1200;/);
    assert.ok((await page.locator(".line").count()) < 200);
    await page.getByLabel(/^Lines of/).press("Home");
    await shows(page.locator('[data-line="1"] code'), "package till;");
  },
);

visit("markup in a source stays text", graph({ source: "till.Receipt" }), async (page) => {
  await shows(region(page, "Source"), /<\/script><script>[^]*"<img src=x onerror=alert\(1\)>"/);
  assert.equal(await page.locator("#root :is(img, script)").count(), 0);
});

visit("the theme follows the system until one is chosen", server.url, async (page) => {
  const scheme = () => page.evaluate(() => window.getComputedStyle(document.body).colorScheme);
  await page.emulateMedia({ colorScheme: "dark" });
  await becomes(scheme, "dark");
  await press(page, "Use the light theme");
  await page.reload();
  await becomes(scheme, "light");
});

visit(
  "a missing token and a stopped server are explained",
  server.url.split("#")[0],
  async (page) => {
    await shows(page.getByRole("alert"), /needs the server's token/);
    await page.goto(server.url);
    await region(page, "Source").waitFor();

    await server.stop();
    await press(page, "Next gaps");
    await shows(page.getByRole("alert"), /does not answer/);
  },
);
