// What crosses to and from the engine. The guard's manual describes each field.

/** A JSON file's text, or its parsed content. */
export type JsonDocument = string | object;

export type Action = "continue" | "nudge" | "degrade" | "stop";
export type Rung = "fewer_tools" | "cheaper_model" | "last_answer" | "person";
export type Speaker = "system" | "person" | "harness" | "user";
export type State = "running" | "verifying" | "succeeded" | "stopped_on_budget" | "stopped_on_stagnation" | "escalated";

/** Keeps one short text for each effect. Both methods are synchronous, and a `Map` has them. */
export interface EffectStore {
  get(key: string): string | null | undefined;
  /** A store that processes share writes nothing, and returns false, unless it still holds `previous`. */
  set(key: string, value: string, previous: string | undefined): unknown;
}

export interface Options {
  /** Where the record of effects outlives the process. It needs an `id`. */
  effects?: EffectStore;
  /** Gives a text's vector, so that replies and outgoing messages are also compared by meaning. */
  embed?: (text: string) => ArrayLike<number> | Promise<ArrayLike<number>>;
  /** The least cosine similarity of a rewording. */
  sameMeaning?: number;
  /** The model of steps that name none. */
  model?: string;
  taskType?: string;
  /** The run's name. Guards with one id share their record of effects. */
  id?: string;
  observeOnly?: boolean;
  /** `true` keeps steps for `trace()`. A function gets each as a line of JSON Lines. */
  record?: boolean | ((line: string) => unknown);
  catalog?: JsonDocument;
  onAlert?: (alert: Alert) => unknown;
  alertTo?: Destination[];
}

/** Cached tokens count inside `input`, and reasoning inside `output`. */
export interface Usage {
  input?: number | null;
  cache_read?: number | null;
  cache_write?: number | null;
  cache_write_1h?: number | null;
  output?: number | null;
  web_searches?: number | null;
}

/** A provider's own response, as its client returns it. */
export type ProviderResponse = { usage?: unknown } & ({ choices: unknown } | { content: unknown } | { object: string } | { candidates?: unknown; usageMetadata?: unknown; modelVersion?: string });

/** Arguments and a result that are not text are written as JSON. */
export interface ToolCall {
  name: string;
  arguments?: unknown;
  result?: unknown;
  failed?: boolean | null;
}

/** One model call with its tool calls. */
export interface Step {
  agent?: string | null;
  parent?: string | null;
  delegated?: boolean | null;
  model?: string | null;
  /** Milliseconds since 1970. */
  time?: number | null;
  messages?: { from: Speaker; text: string }[] | null;
  compacted?: boolean | null;
  reasoning?: string | null;
  output?: string | null;
  calls?: ToolCall[] | null;
  /** Loopmeter's counts, or a provider's own usage object. */
  usage?: Usage | object | null;
  /** What else sets the price, such as `tier`. */
  billing?: Record<string, unknown> | null;
  /** A provider's own response, or the events of its stream. It gives the model and the usage. */
  response?: unknown;
  state?: string | null;
  progress?: string | null;
  distance?: number | null;
}

export type Destination = { service: "slack"; url: string } | { service: "pagerduty" | "datadog"; key: string; url?: string };

/** What the agent should do next. */
export interface Advice {
  action: Action;
  observed: Action;
  code: string | null;
  reason: string | null;
  message: string | null;
  compress: boolean;
  rung: Rung | null;
  tools: string[] | null;
}

/** Whether a tool call may run. If not, `message` is its result. */
export interface Permit {
  allowed: boolean;
  key: string | null;
  message: string | null;
  needs_approval: boolean;
}

/** Where the task stands, for whoever takes it over. */
export interface Handoff {
  state: State;
  code: string | null;
  why: string;
  step: number;
  done: string[];
  not_done: string[];
  next_step: string;
  partial_result: string;
}

/** Something that a person should know. It quotes no prompt, argument or result. */
export interface Alert {
  severity: "warning" | "critical";
  code: string;
  run: string;
  agent: string | null;
  step: number;
  summary: string;
  cost_usd: number | null;
}

/** The run so far. */
export interface Metrics {
  state: State;
  steps: number;
  tool_calls: number;
  tasks: number;
  tokens: number;
  estimated_tokens: number;
  cost_usd: number | null;
  unpriced_steps: number;
  assumed_model: string | null;
  caveats: string[];
  risk: number;
  nudges: number;
  refused_calls: number;
  stop_step: number | null;
}

/** A message between agents. A forwarded one keeps the `hops` that it arrived with. */
export interface Envelope {
  sender: string;
  recipient: string;
  kind: string;
  hops?: number;
  body?: string;
}

/** The latest refused messages, and how many older ones there was no room for. */
export interface DeadLetters {
  letters: { envelope: Envelope; cause: "too_many_hops" | "stalled" | "circuit_open" | "rate_limited"; time: number }[];
  dropped: number;
}

/** One run, as `loopmeter check --json` prints it. */
export interface Report {
  id: string;
  format: string;
  steps: number;
  tool_calls: number;
  tokens: Required<Usage>;
  estimated_tokens: Required<Usage>;
  cost_usd: number | null;
  wasted_usd: number | null;
  saved_usd: number | null;
  cut_usd: number | null;
  stop_step: number | null;
  findings: Finding[];
  caveats: string[];
  [more: string]: unknown;
}

/** One loop, or one budget that ran out. */
export interface Finding {
  code: string;
  level: "note" | "nudge" | "stop";
  first_step: number;
  last_step: number;
  wasted_usd: number | null;
  cause: string;
  remedy: string;
  [more: string]: unknown;
}
