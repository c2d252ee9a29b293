import css from "@eslint/css";
import js from "@eslint/js";

export default [
  {
    files: ["src/report/page/viewer/*.js"],
    // The files are joined into one script, so they share their top-level names; tsc checks those.
    languageOptions: { sourceType: "script" },
    rules: {
      ...js.configs.recommended.rules,
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      strict: ["error", "global"],
      // Names from inputs must stay text, and a sandboxed frame has no address or storage.
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
      "no-restricted-globals": ["error", "location", "history", "localStorage", "sessionStorage"],
    },
  },
  {
    files: ["src/report/page/viewer/place.js"], // it knows when it is in a frame
    rules: { "no-restricted-globals": ["error", "localStorage", "sessionStorage"] },
  },
  {
    files: ["src/report/page/viewer/*.css"],
    plugins: { css },
    language: "css/css",
    rules: {
      ...css.configs.recommended.rules,
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      "css/use-baseline": ["error", { available: 2024 }],
    },
  },
];
