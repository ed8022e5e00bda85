// An uncaught error or `process.exit` ends Node's event loop at once, and a stop often leads to one.
// So alerts go out from a second thread, which the program waits for as it exits.

import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";

import { warnOfFailure } from "./post.js";

/** @import { Post } from "./post.js" */

const THREAD_START_MILLISECONDS = 500;

/** @type {((request: Post) => void) | undefined} */
let send;

/** @param {Post} request */
export function postFromNode(request) {
  (send ??= startThread())(request);
}

function startThread() {
  const { port1: port, port2 } = new MessageChannel();
  const underWay = new Int32Array(new SharedArrayBuffer(4));
  let deadline = 0;

  function waitForAnswers() {
    const count = Atomics.load(underWay, 0);
    const isLate = count > 0 && Atomics.wait(underWay, 0, count, deadline - performance.now()) === "timed-out";
    if (!isLate && Atomics.load(underWay, 0) > 0) return waitForAnswers();
    for (let answer; (answer = receiveMessageOnPort(port)); ) warnOfFailure(answer.message);
    if (isLate) warnOfFailure("TimeoutError");
  }

  const options = { workerData: { port: port2, underWay }, transferList: [port2], execArgv: [] };
  const thread = new Worker(new URL("./post-thread.js", import.meta.url), options);
  thread.on("error", (error) => {
    warnOfFailure(error.message);
    process.off("exit", waitForAnswers);
    send = undefined;
  });
  port.on("message", warnOfFailure);
  thread.unref();
  port.unref();
  process.on("exit", waitForAnswers);

  return (/** @type {Post} */ request) => {
    deadline = performance.now() + request.timeout_seconds * 1000 + THREAD_START_MILLISECONDS;
    Atomics.add(underWay, 0, 1);
    port.postMessage(request);
  };
}
