// validate_gltf.js FILE...: prints what Khronos's validator objects to, and fails on any error or warning.
const { readFileSync } = require('node:fs');
const { validateBytes } = require('gltf-validator');

async function main() {
  for (const file of process.argv.slice(2)) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
    for (const issue of issues.messages.filter((one) => one.severity <= 1).slice(0, 10))
      console.log(`${file}: ${issue.code} at ${issue.pointer}: ${issue.message}`);
    if (issues.numErrors + issues.numWarnings > 0) process.exitCode = 1;
  }
}
main();
