// Writes the bundle into the Python package. With --check, only tells whether the one there is up to date.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const ASSETS = "../osmo/site/assets";

function notice(name) {
  const folder = `node_modules/${name}`;
  const { version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  if (!files.length) throw new Error(`${name} has no licence file`);
  const texts = files.sort().map((file) => readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim());
  return [`${"=".repeat(80)}\n${name} ${version} (${license})`, ...texts].join("\n\n");
}

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/index.css", out: "app" },
  ],
  outdir: ASSETS,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome111", "firefox115", "safari16.4"],
  legalComments: "none",
  banner: { js: "/* The licences of the libraries in this bundle are in LICENSES.txt. */" },
  metafile: true,
  write: false,
});

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = ["app.js holds these libraries.", ...[...new Set(packages)].sort().map(notice)];
const files = [...outputFiles, { path: `${ASSETS}/LICENSES.txt`, text: `${notices.join("\n\n")}\n` }];

for (const { path, text } of files) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} does not match its source. Run \`make bundle\`.`);
    process.exitCode = 1;
  }
}
