import { readFileSync } from "node:fs";

import { sendAlertsWith } from "./engine.js";
import { postFromNode } from "./post-from-node.js";
import { initSync } from "./wasm/loopmeter.js";

initSync({ module: readFileSync(new URL("./wasm/loopmeter_bg.wasm", import.meta.url)) });
sendAlertsWith(postFromNode);

export * from "./index.js";
