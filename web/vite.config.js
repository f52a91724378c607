// Builds page.js and page.css, which the binary serves and inlines into saved reports.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** The licence of each package that has code in the script. */
function notices(modules) {
  const folders = modules.map((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0]);
  const packages = [...new Set(folders.filter((it) => it && !it.startsWith("\0")))].sort();
  return packages.map((folder) => {
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const { name, version, license, author } = JSON.parse(read("package.json"));
    const file = readdirSync(folder).find((it) => /^licen[cs]e/i.test(it));
    return `${name} ${version} (${license})\n\n${file ? read(file).trim() : `By ${author?.name ?? author}`}`;
  });
}

const selfContained = {
  name: "self-contained",
  writeBundle({ dir }, bundle) {
    const { code, moduleIds } = bundle["page.js"];
    const comment = notices(moduleIds).join("\n\n----\n\n").replaceAll("*/", "* /");
    // These would end or derail a <script> element. The escape means the same inside a literal.
    const script = `/*! This page includes:\n\n${comment}\n*/\n${code}`.replace(
      /<(?=\/?script|!--)/gi,
      "\\x3C",
    );
    // Throws if one of them was outside a literal.
    new Script(script);
    writeFileSync(join(dir, "page.js"), script);
  },
};

export default {
  plugins: [selfContained],
  publicDir: false,
  logLevel: "warn",
  build: {
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: "src/main.tsx",
      output: { format: "iife", entryFileNames: "page.js", assetFileNames: "page[extname]" },
    },
  },
};
