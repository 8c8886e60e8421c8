const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

for (const path of process.argv.slice(2)) {
  validateBytes(new Uint8Array(readFileSync(path))).then(({ issues }) => {
    const codes = [...new Set(issues.messages.filter((m) => m.severity < 2).map((m) => m.code))];
    console.log(`Validator: ${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`, ...codes);
    if (issues.numErrors) process.exitCode = 1;
  });
}
