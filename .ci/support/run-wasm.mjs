// Prints the report of the `platform` example, built for WebAssembly.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.platform_report() >>> 0;
const memory = new Uint8Array(instance.exports.memory.buffer);
process.stdout.write(memory.slice(start, memory.indexOf(0, start)));
