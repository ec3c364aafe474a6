import assert from "node:assert/strict";
import pg from "pg";

// The driver reads dates and timestamps as local time, and wide numbers as text.
const row = {
  d: new Date(2024, 2, 10),
  ts: new Date(2024, 2, 10, 2, 30),
  b: true,
  si: 32767,
  i: -(2 ** 31),
  l: "9223372036854775807",
  db: 1e-300,
  dc: "1.50",
  wide: "1234567890123456789012345678.0123456789",
  s: 'it\'s "é" 東京 😀',
};
const select = `select ${Object.keys(row).join(", ")} from everything`;

const client = new pg.Client({ database: "types" });
const notices = [];
client.on("notice", (notice) => notices.push(notice.message));
await client.connect();

// It gives its parameters no types.
for (const [name, value] of Object.entries(row)) {
  const { rows } = await client.query({ name, text: `${select} where ${name} = $1`, values: [value] });
  assert.deepEqual(rows, [row], name);
}
await client.query("select sum(v) from everything where d >= $1", ["2024-03-10"]);
assert.match(notices.join(), /As of the last build/);

const both = await client.query("select sum(v) from everything; show server_encoding");
assert.deepEqual(
  both.map((result) => result.rows),
  [[{ sum: "7" }], [{ server_encoding: "UTF8" }]],
);
await assert.rejects(client.query("select $1, nope from everything", [1]), { code: "42703", position: "12" });
await assert.rejects(client.query("delete from everything"), { code: "25006" });
await client.end();
