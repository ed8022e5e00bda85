//! Seeded properties. Set `PROPTEST_CASES` and `PROPTEST_RNG_SEED` to use them as a fuzzer.

use std::io::Read;

use loopmeter_core::{Message, Speaker, Step, Timestamp, ToolCall, Usage};
use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::every_format::{gzip, python, utf16};
use crate::samples::all_samples;
use crate::writers::WRITERS;
use crate::{lines, read, read_streams, story};

fn config() -> ProptestConfig {
    let config = ProptestConfig {
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let rng_seed = if config.rng_seed == RngSeed::Random {
        RngSeed::Fixed(1)
    } else {
        config.rng_seed
    };
    ProptestConfig { rng_seed, ..config }
}

fn sample() -> impl Strategy<Value = String> {
    let written = WRITERS
        .iter()
        .map(|writer| (writer.write)(&story::healthy()[..3]));
    select(Vec::from_iter(written.chain(all_samples())))
}

struct Chunked<'a>(&'a [u8], std::iter::Cycle<std::vec::IntoIter<usize>>);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.1.next().unwrap().min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

fn text() -> impl Strategy<Value = String> {
    vec(
        prop_oneof![
            any::<char>(),
            select(&['"', '\'', '\\', '\n', '{', '[', 'u', ' '][..])
        ],
        0..12,
    )
    .prop_map(String::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        select(vec![
            Value::Null,
            json!(true),
            json!(false),
            json!(u64::MAX),
            json!(i64::MIN),
            json!(1e300),
            json!(-0.5),
            json!(2)
        ]),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((text(), inner), 0..4).prop_map(Value::from_iter)
        ]
    })
}

fn step() -> impl Strategy<Value = Step> {
    let call = (text(), text(), of(text()), of(any::<bool>())).prop_map(
        |(name, arguments, result, failed)| ToolCall {
            name,
            arguments,
            result,
            failed,
        },
    );
    let speaker = select(
        &[
            Speaker::System,
            Speaker::Person,
            Speaker::Harness,
            Speaker::User,
        ][..],
    );
    let message = (speaker, text()).prop_map(|(from, text)| Message { from, text });
    let usage = any::<[Option<u64>; 6]>().prop_map(
        |[
            input,
            cache_read,
            cache_write,
            cache_write_1h,
            output,
            web_searches,
        ]| Usage {
            input,
            cache_read,
            cache_write,
            cache_write_1h,
            output,
            web_searches,
        },
    );
    let names = [(); 5].map(|()| of(text()));
    (
        names,
        [text(), text()],
        any::<[bool; 2]>(),
        of(any::<i64>()),
        vec(message, 0..3),
        vec(call, 0..3),
        of(usage),
        of(-1e9..1e9),
    )
        .prop_map(
            |(
                [agent, parent, model, state, progress],
                [reasoning, output],
                [delegated, compacted],
                time,
                messages,
                calls,
                usage,
                distance,
            )| Step {
                agent,
                parent,
                delegated,
                model,
                time: time.map(Timestamp),
                messages,
                compacted,
                reasoning,
                output,
                calls,
                usage,
                billing: None,
                state,
                progress,
                distance,
            },
        )
}

/// Puts `new` in the place of the value that `path` leads to.
fn replace(value: &mut Value, path: &[Index], new: Value) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(map) => map.values_mut().collect(),
        _ => Vec::new(),
    };
    match path.split_first() {
        Some((at, rest)) if !children.is_empty() => {
            replace(children.swap_remove(at.index(children.len())), rest, new)
        }
        _ => *value = new,
    }
}

const TOKENS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "'",
    "\\",
    "\\u",
    "\\ud83d",
    "\n",
    "\r",
    ",",
    ":",
    "<",
    "=",
    "é",
    "\x1b[",
    "[0m",
    "Name(",
    "b'",
    "1e999",
    "```",
    "\nAction: ",
    "\nObservation:",
    "\nQuestion:",
    "\nInvoking: `",
    "\n{\"role\":",
    "\nid,traceId,startTime\n",
];

const ESCAPES: &[&str] = &[
    r"\\",
    r#"\""#,
    r"\n",
    r"\/",
    r"\b",
    r"\u0000",
    r"\u00e9",
    r"\ud83d\ude42",
    "🙂",
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn chunk_boundaries_change_nothing(text in sample(), packing in 0..3, sizes in vec(1..40_usize, 1..5)) {
        let bytes = match packing {
            0 => text.replace('\n', "\r\n").into_bytes(),
            1 => gzip(text.as_bytes()),
            _ => utf16(&text, u16::to_le_bytes),
        };
        prop_assert_eq!(read_streams(&mut [("trace", &mut Chunked(&bytes, sizes.into_iter().cycle()))]), read(text));
    }

    #[test]
    fn damaged_text_gives_steps_or_a_problem(
        text in sample(),
        edits in vec((any::<Index>(), 0..30_usize, select(TOKENS), 0..4_usize), 0..5),
        cut in of(any::<Index>()),
    ) {
        let mut bytes = text.into_bytes();
        for (at, removed, token, times) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + removed).min(bytes.len()), token.repeat(times).bytes());
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let imported = read(bytes);
        prop_assert!(imported.runs.len() + imported.problems.len() > 0);
    }

    #[test]
    fn any_tokens_give_steps_or_a_problem(tokens in vec(select(TOKENS), 0..30)) {
        let imported = read(tokens.concat());
        prop_assert!(imported.runs.len() + imported.problems.len() > 0);
    }

    #[test]
    fn wrong_values_give_steps_or_a_problem(text in sample(), edits in vec((vec(any::<Index>(), 2..10), value()), 1..6)) {
        let mut records: Value = serde_json::Deserializer::from_str(&text).into_iter::<Value>().map_while(Result::ok).collect();
        for (path, new) in edits {
            replace(&mut records, &path, new);
        }
        let imported = read(lines(records.as_array().cloned().unwrap_or_default()));
        prop_assert!(imported.runs.len() + imported.problems.len() > 0);
    }

    #[test]
    fn recorded_steps_read_back_equal(steps in vec(step(), 1..4)) {
        let imported = read(lines(steps.iter().map(|step| json!(step))));
        prop_assert_eq!(imported.only_run(), steps);
    }

    #[test]
    fn escapes_read_the_same_wherever_they_fall(pieces in vec((0..40_usize, vec(select(ESCAPES), 0..5)), 0..12)) {
        let escaped: String = pieces.iter().map(|(plain, escapes)| "a".repeat(*plain) + &escapes.concat()).collect();
        let expected: String = serde_json::from_str(&format!("\"{escaped}\"")).unwrap();
        let imported = read(format!(r#"{{"output": "{escaped}", "reasoning": "{escaped}"}}"#));
        let step = &imported.only_run()[0];
        prop_assert_eq!([&step.output, &step.reasoning], [&expected; 2]);
    }

    #[test]
    fn values_parse_as_serde_json_parses_them(value in value()) {
        let step = json!({"calls": [{"name": "t", "arguments": [value]}]});
        for text in [step.to_string(), format!("{step:#}"), python(&step)] {
            let imported = read(text);
            prop_assert_eq!(&imported.only_run()[0].calls[0].arguments, &json!([value]).to_string());
        }
    }
}
