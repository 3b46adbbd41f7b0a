import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc finds undefined names, and knows the browser's.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  {
    // These are joined into one classic script, and never make markup from text.
    files: ["converters/writers/assets/*/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
