//! A coding agent's sessions, with a prompt cache that lasts five minutes: one, and a month of them.

use fastrand::Rng;
use loopmeter_core::{Message, Speaker, Step, Timestamp, ToolCall, Usage};
use loopmeter_cost::TextSize;
use loopmeter_import::{RunInfo, Sink};

use super::script::info;

/// Monday 2026-11-02, 09:00 UTC.
const START: i64 = 1_793_610_000;
const CACHE_SECONDS: i64 = 300;
const OPENING_TOKENS: u64 = 16_000;
const MODELS: [&str; 4] = [
    "claude-sonnet-4-6",
    "claude-sonnet-4-6",
    "claude-opus-4-6",
    "claude-haiku-4-5",
];
const PROJECTS: [&str; 6] = [
    "storefront",
    "storefront",
    "storefront",
    "billing-api",
    "billing-api",
    "mobile-app",
];
const NOUNS: [&str; 16] = [
    "invoice", "refund", "cart", "coupon", "address", "shipment", "tax", "account", "receipt",
    "stock", "payment", "review", "search", "export", "webhook", "locale",
];
const VERBS: [&str; 12] = [
    "load", "check", "merge", "format", "send", "parse", "cancel", "retry", "sort", "store",
    "round", "sign",
];
const REQUESTS: [&str; 6] = [
    "Add paging to the {} list",
    "Find out why the {} tests are slow",
    "Move the {} code to the new client",
    "Fix the rounding error in the {} totals",
    "Write tests for the {} module",
    "Remove the unused {} settings",
];

/// Writes one session, keeping its clock, its context and its cache.
struct Coder<'a> {
    sink: &'a mut dyn Sink,
    run: usize,
    random: &'a mut Rng,
    model: &'static str,
    second: i64,
    request: Option<String>,
    context: u64,
    cached: u64,
}

impl<'a> Coder<'a> {
    fn new(
        sink: &'a mut dyn Sink,
        run: usize,
        random: &'a mut Rng,
        model: &'static str,
        second: i64,
    ) -> Self {
        Self {
            sink,
            run,
            random,
            model,
            second,
            request: None,
            context: OPENING_TOKENS,
            cached: 0,
        }
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.u8(..words.len() as u8) as usize]
    }

    fn name(&mut self) -> String {
        format!(
            "{}_{}_{}",
            self.pick(&VERBS),
            self.pick(&NOUNS),
            self.pick(&NOUNS)
        )
    }

    fn code(&mut self, lines: u32) -> String {
        let line = |_| {
            format!(
                "export const {} = (order) => {}(order);\n",
                self.name(),
                self.name()
            )
        };
        (0..lines).map(line).collect()
    }

    /// The person is away for so many minutes, and then asks for something.
    fn ask(&mut self, minutes: i64, request: &str) {
        self.second += minutes * 60;
        self.cached *= u64::from(minutes * 60 <= CACHE_SECONDS);
        self.request = Some(request.to_owned());
    }

    fn read(&mut self, file: &str, lines: u32) {
        let text = self.code(lines);
        self.call("Read", format!(r#"{{"file_path":"{file}"}}"#), Ok(text));
    }

    /// Reads a file, changes it and tests it, so many times, and then reports.
    fn work(&mut self, changes: u32) {
        let mut name = String::new();
        for _ in 0..changes {
            name = self.name();
            let (file, lines) = (format!("src/{name}.js"), self.random.u32(15..70));
            self.read(&file, lines);
            let [old, new] = [2, 5].map(|lines| self.code(lines).replace('\n', " "));
            let arguments =
                format!(r#"{{"file_path":"{file}","old_string":"{old}","new_string":"{new}"}}"#);
            self.call("Edit", arguments, Ok(format!("Updated {file}.")));
            let passed = String::from_iter((0..6).map(|_| format!("passed: {}\n", self.name())));
            self.call(
                "Bash",
                format!(r#"{{"command":"npm test -- {name}"}}"#),
                Ok(passed),
            );
        }
        let report = format!(
            "I changed {name}, which now calls {} and {}.",
            self.name(),
            self.name()
        );
        self.step(report, Vec::new());
    }

    fn call(&mut self, name: &str, arguments: String, result: Result<String, String>) {
        let failed = Some(result.is_err());
        let (Ok(result) | Err(result)) = result;
        let call = ToolCall {
            name: name.to_owned(),
            arguments,
            result: Some(result),
            failed,
        };
        self.step(String::new(), vec![call]);
    }

    fn step(&mut self, output: String, calls: Vec<ToolCall>) {
        let request = self.request.take().map(|text| Message {
            from: Speaker::Person,
            text,
        });
        let mut step = Step {
            model: Some(self.model.to_owned()),
            time: Some(Timestamp(self.second * 1000)),
            messages: request.into_iter().collect(),
            output,
            calls,
            ..Step::default()
        };
        let size = TextSize::of(&step);
        let input = self.context + u64::from(size.people);
        step.usage = Some(Usage {
            input: Some(input),
            cache_read: Some(self.cached),
            cache_write: Some(input - self.cached),
            output: Some(u64::from(size.reply) + self.random.u64(40..300)),
            ..Usage::default()
        });
        self.context = input + u64::from(size.reply + TextSize::of_results(&step).sum::<u32>());
        self.cached = input;
        self.second += self.random.i64(6..40);
        self.sink.step(self.run, step);
    }
}

fn in_project(id: String, project: &str) -> RunInfo {
    RunInfo {
        project: Some(project.to_owned()),
        ..info(id)
    }
}

/// An afternoon's good work, with one large read and four breaks.
pub fn write_session(sink: &mut dyn Sink) -> RunInfo {
    let random = &mut Rng::with_seed(3);
    let mut coder = Coder::new(sink, 0, random, MODELS[2], START);
    coder.ask(0, "Add partial refunds to the orders API");
    coder.work(2);
    coder.ask(2, "Check the generated client too");
    coder.read("src/generated/client.js", 900);
    coder.work(3);
    for (minutes, request) in [
        (25, "Now cover refunds of shipping costs"),
        (40, "Reject a refund that is larger than the payment"),
        (12, "Show the refunded amount on the receipt"),
        (35, "Send a webhook when it is done"),
    ] {
        coder.ask(minutes, request);
        coder.work(2);
    }
    in_project("partial-refunds".to_owned(), PROJECTS[3])
}

/// Four weeks of a small team's sessions. A few of them meet the same loop.
pub fn write_month(sink: &mut dyn Sink) -> Vec<RunInfo> {
    let (mut random, mut runs) = (Rng::with_seed(11), Vec::new());
    for day in 0..29 {
        let sessions = if day % 7 < 5 {
            random.i64(2..7)
        } else {
            random.i64(0..2)
        };
        for session in 0..sessions {
            let (run, model) = (runs.len(), MODELS[random.u8(..4) as usize]);
            let second = START + day * 86_400 + session * 4_500;
            let mut coder = Coder::new(sink, run, &mut random, model, second);
            let request = coder.pick(&REQUESTS).replace("{}", coder.pick(&NOUNS));
            coder.ask(0, &request);
            // The team's other sessions keep the instructions in the cache.
            coder.cached = OPENING_TOKENS - 2_000;
            for task in 0..coder.random.u32(1..6) {
                if task > 0 {
                    let minutes = [1, 3, 10, 20, 45, 90][coder.random.u8(..6) as usize];
                    let request = format!("Do the same for {}", coder.name());
                    coder.ask(minutes, &request);
                }
                if coder.random.u8(..5) == 0 {
                    let (file, lines) = (
                        format!("src/generated/{}.js", coder.name()),
                        coder.random.u32(300..900),
                    );
                    coder.read(&file, lines);
                }
                let changes = coder.random.u32(1..4);
                coder.work(changes);
            }
            if run % 19 == 7 {
                coder.ask(1, "Publish the package");
                for _ in 0..coder.random.u32(25..60) {
                    let refusal = "npm error 403 Forbidden: this token may not publish".to_owned();
                    coder.call(
                        "Bash",
                        r#"{"command":"npm publish"}"#.to_owned(),
                        Err(refusal),
                    );
                }
            }
            runs.push(in_project(
                format!("session-{}", run + 1),
                coder.pick(&PROJECTS),
            ));
        }
    }
    runs
}
