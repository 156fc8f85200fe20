// node score.cjs RUNTIME MODEL < batches.json prints every output for each batch of columns.
const fs = require("node:fs");
const ort = require(process.argv[2]);

function tensor(cells, type) {
  const values = type === "string" ? cells : cells.map((cell) => cell ?? NaN);
  return new ort.Tensor(type, values, [cells.length]);
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

async function main() {
  const session = await ort.InferenceSession.create(fs.readFileSync(process.argv[3]));
  const { types, batches } = JSON.parse(fs.readFileSync(0, "utf8"));
  const results = [];
  for (const batch of batches) {
    const outputs = await session.run(mapValues(batch, (cells, name) => tensor(cells, types[name])));
    const plain = (value) => (typeof value === "bigint" ? Number(value) : value);
    results.push(mapValues(outputs, (output) => Array.from(output.data, plain)));
  }
  console.log(JSON.stringify(results));
}

main();
