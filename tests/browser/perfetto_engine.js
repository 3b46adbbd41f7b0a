// Runs Perfetto's engine, which was built for a browser's worker, under Node.js.
//
//   node perfetto_engine.js FOLDER_OF_THE_ENGINE
//
// Each line of input is {"load": FILE} or {"sql": TEXT}. Each gets a line of JSON in reply, with
// "rows" and, if it failed, "error".
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";

// Each has its number, and the fields of its arguments, its result and that result's error.
const RESET = { method: 11, argument: 107, result: 0, error: 0 };
const APPEND = { method: 1, argument: 101, result: 201, error: 2 };
const FINISH = { method: 2, argument: 0, result: 0, error: 0 };
const QUERY = { method: 3, argument: 103, result: 203, error: 2 };

/** @param {number} value */
function varint(value) {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

/**
 * @param {number} field
 * @param {Buffer} bytes
 */
function sized(field, bytes) {
  return Buffer.concat([varint(field * 8 + 2), varint(bytes.length), bytes]);
}

/** @param {{bytes: Buffer, at: number}} cursor */
function readVarint(cursor) {
  let value = 0n;
  for (let shift = 0n, byte = 128; byte >= 128; shift += 7n) {
    byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
  }
  return Number(BigInt.asIntN(64, value));
}

/**
 * The contents of each sized field with this number. The replies have only those and varints.
 * @param {Buffer} bytes
 * @param {number} field
 */
function fieldsOf(bytes, field) {
  const found = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length;) {
    const tag = readVarint(cursor);
    const size = readVarint(cursor);
    if (tag % 8 !== 2) continue;
    if (tag >> 3 === field) found.push(bytes.subarray(cursor.at, cursor.at + size));
    cursor.at += size;
  }
  return found;
}

/** @param {Buffer} batch */
function cellsOf(batch) {
  const [kinds, integers, floats, , texts] = [1, 2, 3, 4, 5].map((field) =>
    Buffer.concat(fieldsOf(batch, field)),
  );
  const integer = { bytes: integers, at: 0 };
  const strings = new TextDecoder("utf-8", { fatal: true }).decode(texts).split("\0").values();
  let float = 0;
  return [...kinds].map((kind) => {
    if (kind === 2) return readVarint(integer);
    if (kind === 3) return floats.readDoubleLE(8 * float++);
    return kind === 4 ? strings.next().value : null;
  });
}

/** @param {string} folder */
async function startEngine(folder) {
  /** @type {Buffer[]} */
  const replies = [];
  /** @type {any} */
  const worker = { location: { href: "" } };
  /** @type {any} */
  const port = { postMessage: (/** @type {Uint8Array} */ data) => replies.push(Buffer.from(data)) };
  class XMLHttpRequest {
    response = readFileSync(join(folder, "trace_processor.wasm"));
    open() {}
    send() {}
  }
  Object.assign(globalThis, { self: worker, importScripts() {}, XMLHttpRequest });
  runInThisContext(readFileSync(join(folder, "engine_bundle.js"), "utf8"));
  await new Promise(setImmediate);
  worker.onmessage({ data: port });

  let sequence = 0;
  /**
   * @param {typeof QUERY} request
   * @param {Buffer} argument
   */
  return (request, argument = Buffer.alloc(0)) => {
    const parts = [8, sequence++, 16, request.method].map(varint);
    if (request.argument) parts.push(sized(request.argument, argument));
    port.onmessage({ data: sized(1, Buffer.concat(parts)) });
    const results = fieldsOf(Buffer.concat(replies.splice(0)), 1).flatMap((reply) =>
      fieldsOf(reply, request.result),
    );
    const [error] = results.flatMap((result) => fieldsOf(result, request.error));
    if (error?.length) throw new Error(error.toString());
    return results;
  };
}

const ask = await startEngine(process.argv[2]);

/** @param {string} path */
async function load(path) {
  ask(RESET);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 24 })) ask(APPEND, chunk);
  ask(FINISH);
  return [];
}

/** @param {string} sql */
function query(sql) {
  const results = ask(QUERY, sized(1, Buffer.from(sql)));
  const width = fieldsOf(results[0], 1).length;
  const cells = results.flatMap((result) => fieldsOf(result, 3)).flatMap(cellsOf);
  return Array.from({ length: cells.length / width }, (_, row) =>
    cells.slice(row * width, (row + 1) * width),
  );
}

// Standard output is for the replies, and the engine's progress is of no interest.
console.log = console.warn = (line) => /Loading trace/.test(line) || console.error(line);
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = { rows: request.load ? await load(request.load) : query(request.sql) };
  } catch (error) {
    reply = { rows: [], error: String(error) };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
