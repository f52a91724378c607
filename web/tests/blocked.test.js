import assert from "node:assert/strict";
import { region, serve, shows, visit } from "./support.js";

const { url } = await serve();

visit("blocked code is marked in words, in the gaps and in the source", url, async (page) => {
  const row = region(page, "Ranked gaps").getByRole("row", { name: /price/ });
  await shows(row, /Blocked: digest/);
  await row.click();
  await shows(region(page, "Selected gap"), /MessageDigest\.digest through Vouchers\.sha256/);
  const source = region(page, "Source");
  await source.getByRole("img", { name: /^Blocked by a digest condition/ }).waitFor();
  assert.equal(await source.getByRole("img", { name: "Behind the digest on line 16" }).count(), 3);
});
