// Calls the studio.

/** @import { Call, Frame, Window } from "./protocol.js" */

/** The studio understood, and said no. Any other error means that it cannot be reached. */
export class Refusal extends Error {}

/** @param {Call} call */
export async function post(call) {
  const response = await fetch("call", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(call),
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/** @param {Window} window @returns {Promise<Frame>} */
export async function fetchFrame(window) {
  const bytes = await (await post({ call: "map", ...window })).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const heading = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return { heading, window, dots: new Uint16Array(bytes, 4 + length) };
}
