// Notes which of the project's files each file of tests loaded, and which anything read. uses.py reads the log.
"use strict";
const { dirname, sep } = require("path");
const { fileURLToPath } = require("url");
const reads = require("../../reads/reads.cjs");
const record = require("../../runners/recorders/node/record.cjs");

const OURS = dirname(dirname(__dirname)) + sep;
const LOADS_TESTS = /^node:internal\/(modules|test_runner\/runner)|node_modules[\\/](jest[^\\/]*|@jest|vitest|@vitest|vite-node|tinypool|tsx|ts-node|@cspotcode|source-map-support)[\\/]/;
// These serve the runner in its own process. In a test's, they are what the test is using.
const COMPILES = /node_modules[\\/](vite|esbuild|fdir|tinyglobby|fast-glob|@nodelib|tsconfck)[\\/]/;
const OUTSIDE = "";
const noted = new Set();
let write;
let runsTests = false;
let loaded = new Set();

function log(fields) {
  write ??= record.log(process.env.VFY_USES);
  write("uses", fields);
}

function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 200 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.map((site) => String(site.getFileName() ?? "node:")).map((file) => (file.startsWith("file:") ? fileURLToPath(file) : file));
}

function isTheRunner() {
  const isOurs = (file) => file.startsWith(OURS);
  for (const file of callers().filter((each) => !isOurs(each) || each.includes(`${sep}runners${sep}`))) {
    if (isOurs(file) || LOADS_TESTS.test(file) || (!runsTests && COMPILES.test(file))) return true;
    if (!file.startsWith("node:") && !file.includes("node_modules")) return false;
  }
  return false;
}

function touched(kind, file) {
  if (file.includes(`${sep}node_modules${sep}`) || !["read", "look", "list", "tree"].includes(kind)) return;
  let path = record.projectPath(file);
  if (`${path}/`.startsWith("../")) return;
  const byRunner = isTheRunner();
  if (byRunner && kind !== "read") return;
  if (kind === "tree") return log({ opaque: [OUTSIDE] });
  if (kind === "list") path += "/";
  if (noted.has(byRunner + path)) return;
  noted.add(byRunner + path);
  log(byRunner ? { compiled: [path] } : { read: { [path]: [OUTSIDE] } });
}

// `test` is null for what loads before the file's first test.
function ran(test, paths) {
  paths.forEach((path) => loaded.add(path));
  if (test === null) return;
  log({ watched: [test], loaded: Object.fromEntries([...loaded].map((path) => [path, [test]])) });
  loaded = new Set();
}

function started() {
  if (!isTheRunner()) log({ opaque: [OUTSIDE] });
}

const onlyChecksTypes = /[\\/]tsc$/.test(process.argv[1] ?? "") && process.argv.includes("--noEmit");

if (process.env.VFY_USES && !onlyChecksTypes) {
  reads.listeners.push({ touched, started });
  process[Symbol.for("vfy.uses")] = () => ((runsTests = true), ran);
  // A worker that a test starts runs code which nothing measures.
  require("diagnostics_channel").subscribe?.("worker_threads", started);
}
