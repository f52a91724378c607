// Calls every tool as an assistant would. The SDK holds each answer against the tool's schema.
import { readFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const SUBMISSIONS = 10;
const [testClass, codeFile, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "caseharden-tests", version: "1" });
const protocolErrors = [];
client.onerror = (error) => protocolErrors.push(error.message);

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) {
    throw new Error(result.content[0].text);
  }
  return result.structuredContent;
}

const milliseconds = {};
async function timed(step, work) {
  const start = performance.now();
  const result = await work();
  (milliseconds[step] ??= []).push(Math.round(performance.now() - start));
  return result;
}

async function untilReady() {
  for (;;) {
    const { status } = await call("status", { wait_seconds: 30 });
    if (status.state === "failed") {
      throw new Error(status.error);
    } else if (status.state === "ready") {
      return;
    }
  }
}

try {
  const transport = new StdioClientTransport({ command, args, env: process.env });
  await timed("initialize", () => client.connect(transport));
  const { tools } = await timed("tools/list", () => client.listTools());
  await timed("list_gaps when cold", () => call("list_gaps", {}));
  await timed("until ready", untilReady);

  const gaps = [];
  let cursor;
  do {
    const page = await call("list_gaps", { cursor, limit: Math.min(50, gaps.length + 1) });
    gaps.push(...page.gaps.map((gap) => gap.id));
    cursor = page.next_cursor;
  } while (cursor);
  const shown = gaps.length > 0 ? await timed("show_gap", () => call("show_gap", { id: gaps[0] })) : {};

  const submission = { code: readFileSync(codeFile, "utf8"), test_class: testClass, wait_seconds: 30 };
  const verdicts = [];
  while (verdicts.length < SUBMISSIONS) {
    const answer = await timed("submit_test", () => call("submit_test", submission));
    verdicts.push(answer.tests.map((test) => test.verdict).join());
  }
  const names = tools.map((tool) => tool.name);
  const result = { tools: names, gaps: gaps.length, worst: shown.gap?.diff, verdicts };
  console.log(JSON.stringify({ ...result, protocolErrors, milliseconds }));
} finally {
  await client.close();
}
