import { readFileSync } from "node:fs";
import { generateText, stepCountIs } from "ai";
import { Guard } from "loopmeter";
import { guarded } from "loopmeter/ai";

const guard = new Guard(readFileSync("policy.json", "utf8"));
await generateText({ ...guarded(guard, { model, tools }), prompt, stopWhen: stepCountIs(100) });
