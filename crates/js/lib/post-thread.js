// The thread that sends alerts in Node. See post-from-node.js.

import { workerData } from "node:worker_threads";

import { post } from "./post.js";

/** @type {{ port: import("node:worker_threads").MessagePort, underWay: Int32Array }} */
const { port, underWay } = workerData;

port.on("message", async (request) => {
  port.postMessage(await post(request));
  if (Atomics.sub(underWay, 0, 1) === 1) Atomics.notify(underWay, 0);
});
