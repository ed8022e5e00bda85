import { readFileSync } from "node:fs";
import { Guard, wrap } from "loopmeter";

wrap(client, new Guard(readFileSync("policy.json", "utf8")));
