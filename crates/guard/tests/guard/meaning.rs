//! Comparing by meaning, with an embedding under which all texts mean the same.

use loopmeter::{Action, Embedding, Guard, Options, Policy, Step, ToolCall};
use serde_json::json;

const REWORDED: [&str; 5] = [
    "Your parcel has been delayed, and we apologise.",
    "Sorry that the package is running late.",
    "Unfortunately this shipment will arrive behind schedule.",
    "We regret a hold-up in transit for what you ordered.",
    "Delivery takes longer than expected; forgive us.",
];

fn mail(to: &str, body: &str) -> Step {
    let call = ToolCall {
        name: "send_email".into(),
        arguments: json!({"to": to, "body": body}).to_string(),
        result: Some("Sent.".into()),
        failed: None,
    };
    Step {
        calls: vec![call],
        ..Step::default()
    }
}

/// What the guard says after each step.
fn actions(vector: Option<Vec<f32>>, step: impl Fn(usize) -> Step) -> Vec<Action> {
    let embed = Some(Embedding::new(move |_| vector.clone()));
    let guard = Guard::new(
        Policy::default(),
        Options {
            embed,
            ..Options::default()
        },
    )
    .unwrap();
    let advise = |number| {
        guard.after_step(step(number));
        guard
            .before_model()
            .map_or(Action::Stop, |advice| advice.action)
    };
    (0..REWORDED.len()).map(advise).collect()
}

#[test]
fn a_message_in_ever_new_words_is_nudged_and_stopped() {
    use Action::*;
    let reworded = |number: usize| mail("ana@example.com", REWORDED[number]);
    assert_eq!(
        actions(Some(vec![1.0]), reworded),
        [Continue, Continue, Continue, Nudge, Stop]
    );
    for useless in [None, Some(vec![]), Some(vec![0.0]), Some(vec![f32::NAN])] {
        assert_eq!(actions(useless, reworded), [Continue; 5]);
    }
}

#[test]
fn another_recipient_another_figure_or_a_template_is_no_rewording() {
    const NAMES: [&str; 5] = ["Ana", "Ben", "Chloe", "Dmitri", "Esther"];
    let steps: [fn(usize) -> Step; 3] = [
        |number| mail(NAMES[number], REWORDED[number]),
        |number| mail("ana", &format!("{} Order {number}.", REWORDED[number])),
        |number| {
            mail(
                "ana",
                &format!(
                    "Please tell {} that the review has moved upstairs.",
                    NAMES[number]
                ),
            )
        },
    ];
    for step in steps {
        assert_eq!(actions(Some(vec![1.0]), step), [Action::Continue; 5]);
    }
}
