import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { runnerImport } from "vite";
import { BINARY, hasNodes, press, region, serve, shows, turnTo, visit } from "./support.js";

const FILE = "saved.html";
writeFileSync(FILE, execFileSync(BINARY, ["report", "--format", "html"], { maxBuffer: Infinity }));
const address = pathToFileURL(FILE).href;
const server = await serve();

const [, json] = /id="snapshot">([^]*?)<\/script>/.exec(readFileSync(FILE, "utf8"));
const { module } = await runnerImport(
  fileURLToPath(new URL("../src/api/snapshot.ts", import.meta.url)),
);
const saved = module.savedReport(JSON.parse(json));

async function ask(route, fields) {
  const pairs = Object.entries(fields).flatMap(([name, it]) =>
    [it].flat().map((one) => [name, one]),
  );
  const response = await fetch(
    `http://127.0.0.1:${server.port}/api/v1/${route}?${new URLSearchParams(pairs)}`,
    {
      headers: { Authorization: `Bearer ${server.token}` },
    },
  );
  assert.equal(response.status, 200);
  return response.json();
}

const VIEWS = ["combined", "origin:system", "only:manual"];
const USUAL = {
  root: [],
  depth: 2,
  direction: "callees",
  level: "method",
  view: "combined",
  limit: 100,
  bundle: 8,
  generated: true,
};

const inOrder = ({ roots, nodes, edges, truncated }) => ({
  roots: roots.toSorted(),
  nodes: Object.fromEntries(nodes.map((it) => [it.id, it])),
  edges: Object.fromEntries(edges.map((it) => [`${it.from} ${it.kind} ${it.to}`, it])),
  truncated,
});

for (const changes of [
  {},
  { depth: 5, view: "only:manual" },
  { root: ["till.Checkout"], depth: 1, view: "origin:system" },
  { root: ["Refunds#fee", "*#shipping"], direction: "callers" },
  { root: ["till.Discounts$A#on(I)I"], direction: "callers" },
  { root: ["till.Discount#on(I)I+"] },
  { root: ["till.Discount#on(I)I"], depth: 1 },
  { root: ["till.Main#main"], limit: 3 },
  { level: "class" },
  { level: "class", root: ["till.Discount"], depth: 1 },
  { level: "class", root: ["till.Refunds#fee(I)I"], direction: "callers" },
]) {
  test(`the graph is the server's for ${JSON.stringify(changes)}`, async () => {
    const query = { ...USUAL, ...changes };
    assert.deepEqual(inOrder(await saved.graph(query)), inOrder(await ask("graph", query)));
  });
}

test("searches and filtered gaps are the server's", async () => {
  for (const q of ["refund", "Checkout.s", "till.Main#", "nothing"]) {
    for (const level of ["method", "class"]) {
      assert.deepEqual(await saved.search(q, level), await ask("search", { q, level }), q);
    }
    for (const view of VIEWS) {
      const query = { q, view, offset: 0, limit: 2 };
      assert.deepEqual(await saved.gaps(query), await ask("gaps", query), `${q} in ${view}`);
    }
  }
});

test("a source is the server's in each view", async () => {
  for (const view of VIEWS) {
    const served = await ask("source", { class: "till.Checkout", view });
    assert.deepEqual(await saved.source("till.Checkout", view), served);
  }
});

visit("the file is explored with no server", address, async (page) => {
  await server.stop();
  await page.getByLabel("Filter by name").fill("Refunds.refund");
  await shows(region(page, "Source"), /amount - fee\(amount\)/);
  await page.getByRole("link", { name: "Show in graph" }).click();
  await page.locator("canvas").waitFor();
  await press(page, "Table");
  await press(page, "Callers");
  await hasNodes(page, ["Refunds.refund(int)", "Main.main(String[])"]);
});

visit(
  "markup in a source stays text",
  `${address}#page=graph&source=till.Receipt`,
  async (page) => {
    await shows(
      region(page, "Source"),
      /<\/script><script>document\.title = "taken"<\/script><!--/,
    );
    assert.doesNotMatch(await page.title(), /taken/);
  },
);

visit("nothing offers to write", address, async (page) => {
  const writing = /^(Run|Find tests.*|Apply.*|Reject.*|Choose files|Remove)$/;
  for (const [view, shown] of [
    ["Gaps", "Selected gap"],
    ["Review", "Selected proposal"],
    ["Coverage", "Uploads"],
  ]) {
    await turnTo(page, view);
    await region(page, shown).waitFor();
    const controls = await page.locator("a, button").allInnerTexts();
    assert.deepEqual(
      controls.filter((it) => writing.test(it.trim())),
      [],
    );
  }
});
