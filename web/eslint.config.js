import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const MARKUP = "/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/";
const GLOBALS = [
  "process",
  "console",
  "fetch",
  "Buffer",
  "URL",
  "URLSearchParams",
  "document",
  "window",
];

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  {
    files: ["src/**/*.{ts,tsx}"],
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: `:matches(Identifier, JSXIdentifier)[name=${MARKUP}]`,
          message: "Names and source text come from the user's classes, and must stay text.",
        },
      ],
    },
  },
  {
    files: ["**/*.js"],
    languageOptions: { globals: Object.fromEntries(GLOBALS.map((name) => [name, "readonly"])) },
  },
];
