// Exports every clip of some files as .glb and .gltf, and runs the Khronos validator on each.
//
//   npm install --prefix tests/gltf_validator
//   node tests/gltf_validator/validate.mjs build/bin/keyreel FILE_OR_FOLDER...
//
// Exits with 1 if a conversion fails or the validator finds an error.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import validator from "gltf-validator";

const SOURCE_EXTENSIONS = new Set([".glb", ".gltf", ".bvh", ".fbx", ".dae", ".rbxm", ".rbxmx", ".keyreel"]);
const ERROR_SEVERITY = 0;

function sourcesIn(place) {
  if (!fs.statSync(place).isDirectory()) return [place];
  return fs.readdirSync(place, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() || SOURCE_EXTENSIONS.has(path.extname(entry.name).toLowerCase()))
    .flatMap((entry) => sourcesIn(path.join(place, entry.name)))
    .sort();
}

function run(program, args) {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

// The arguments that pick each clip. A file with none is exported whole.
function clipChoices(program, source) {
  const { clips } = JSON.parse(run(program, ["inspect", source, "--json"]));
  return clips.length === 0 ? [[]] : clips.map((_, index) => ["--clip-index", String(index)]);
}

async function errorsIn(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
  return report.issues.messages
    .filter((issue) => issue.severity === ERROR_SEVERITY)
    .map((issue) => `${issue.code} at ${issue.pointer ?? issue.offset}: ${issue.message}`);
}

async function check(program, source, scratch, totals) {
  for (const choice of clipChoices(program, source)) {
    for (const extension of [".glb", ".gltf"]) {
      const output = path.join(scratch, `out${extension}`);
      fs.rmSync(output, { force: true });
      run(program, ["convert", source, ...choice, "-o", output]);
      const errors = await errorsIn(output);
      totals.exports += 1;
      totals.errors += errors.length;
      for (const error of errors.slice(0, 5)) console.error(`${[source, ...choice].join(" ")} as ${extension}: ${error}`);
    }
  }
}

const [program, ...places] = process.argv.slice(2);
if (places.length === 0) {
  console.error("usage: validate.mjs KEYREEL FILE_OR_FOLDER...");
  process.exit(2);
}
const sources = places.flatMap(sourcesIn);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "keyreel-gltf-"));
const totals = { exports: 0, errors: 0 };
for (const source of sources) {
  await check(program, source, scratch, totals).catch((error) => {
    totals.errors += 1;
    console.error(`${source}: ${error.message ?? error}`);
  });
}
fs.rmSync(scratch, { recursive: true });
console.log(`${totals.exports} exports of ${sources.length} files: ${totals.errors} errors`);
process.exit(totals.errors === 0 && totals.exports > 0 ? 0 : 1);
