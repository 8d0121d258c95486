module.exports = [
  require("@eslint/js").configs.recommended,
  {
    files: ["src/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // TypeScript knows the browser's names.
      "no-undef": "off",
      // A project's names must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
