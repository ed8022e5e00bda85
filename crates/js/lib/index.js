export { analyze } from "./analyze.js";
export { BudgetError, DelegationError, EscalatedError, InputError, LoopError, LoopmeterError, StoppedError } from "./errors.js";
export { Guard } from "./guard.js";
export { Router } from "./router.js";
export * from "./types.js";
export { wrap } from "./wrap.js";
