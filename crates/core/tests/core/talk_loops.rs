//! Loops of replies, plans and hand-offs, each kind in several guises.

use loopmeter_core::{Code, Step};

use crate::script::*;

#[test]
fn the_same_conclusion_reworded() {
    let thoughts = [
        "The invoice total depends on the exchange rate, so I should confirm the rate before computing the total.",
        "Before computing the invoice total, I need to confirm which exchange rate applies.",
        "I cannot compute the total of the invoice until the exchange rate is confirmed.",
        "The right approach is to confirm the exchange rate first and then compute the invoice total.",
        "Since the total depends on the rate of exchange, confirming that rate comes first.",
        "To get the invoice total right, the exchange rate has to be confirmed.",
        "So the first thing is confirming the exchange rate; the invoice total follows from it.",
        "Let me reconsider: the invoice total needs a confirmed exchange rate.",
        "It comes down to the exchange rate, which I should confirm before the total is computed.",
        "Again, computing the invoice total requires that I confirm the exchange rate.",
        "I should confirm the applicable exchange rate, then total the invoice.",
        "The exchange rate must be confirmed so that the invoice can be totalled.",
    ];
    stops(&thoughts.map(say), Code::ReasoningCycle, 4..=11);
    stops(
        &thoughts.map(|text| say(text).after("continue")),
        Code::ReasoningCycle,
        4..=11,
    );
    let think = |text| call("think", format!(r#"{{"thought": "{text}"}}"#), "");
    stops(&thoughts.map(think), Code::ReasoningCycle, 4..=11);
    stops(
        &rounds(12, |n| {
            [say(format!("Attempt {n}: the answer is probably 42."))]
        }),
        Code::ReasoningCycle,
        3..=9,
    );
    let scolded = |_| [say("I have finished the task.").after("[ERROR] You did not use a tool.")];
    stops(&rounds(12, scolded), Code::IdleReplies, 3..=6);
}

#[test]
fn plans_rewritten_with_no_action() {
    let items = [
        "survey the roof",
        "order the panels",
        "book the scaffold",
        "wire the inverter",
    ];
    let verbs = ["First", "Start by", "Begin", "Next", "Initially", "Now"];
    let plan = |n: usize| {
        format!(
            r#"{{"plan": ["{} {}", "{}", "{}", "{}"]}}"#,
            verbs[n % 6],
            items[n % 4],
            items[(n + 1) % 4],
            items[(n + 2) % 4],
            items[(n + 3) % 4]
        )
    };
    stops(
        &rounds(14, |n| [call("update_plan", plan(n), "Plan updated")]),
        Code::ReasoningCycle,
        4..=11,
    );
    stops(
        &rounds(14, |n| [call("TodoWrite", plan(n), plan(n))]),
        Code::ReasoningCycle,
        4..=11,
    );
    let numbered = |n: usize| {
        say(format!(
            "Revised plan, version {n}:\n1. {}\n2. {}\n3. {}",
            items[n % 4],
            items[(n + 1) % 4],
            items[(n + 2) % 4]
        ))
    };
    stops(&rounds(14, |n| [numbered(n)]), Code::ReasoningCycle, 4..=13);
}

#[test]
fn chanting_in_any_script() {
    let chants = [
        "I will now check the valve. ".repeat(90),
        "Проверяю файл ещё раз. ".repeat(70),
        "もう一度確認します".repeat(80),
        "سأحاول مرة أخرى ".repeat(90),
        "the ".repeat(600),
        "!".repeat(12_000),
        prose("paragraph", 60).repeat(14),
        format!("```python\n{}", "import os\n".repeat(300)),
        (1..120)
            .map(|n| format!("{n}. Verify that the backup has completed.\n"))
            .collect(),
    ];
    for chant in chants {
        let reply = say(format!("Here is what I found. {chant}"));
        stops(&[read("a.txt"), reply], Code::Chanting, 2..=2);
    }
    let thinking = Step {
        reasoning: "Wait, that is not right. Let me redo it. ".repeat(80),
        ..read("a.txt")
    };
    stops(&[thinking], Code::Chanting, 1..=1);
}

#[test]
fn empty_replies() {
    let start = [read("brief.md")];
    stops(
        &[&start[..], &rounds(12, |_| [say("")])].concat(),
        Code::IdleReplies,
        3..=7,
    );
    stops(
        &[
            &start[..],
            &rounds(12, |n| [say(["\n", " "][n % 2]).after("Go on")]),
        ]
        .concat(),
        Code::IdleReplies,
        3..=7,
    );
    stops(
        &[
            &start[..],
            &rounds(12, |n| [say("").by(["ann", "bo"][n % 2])]),
        ]
        .concat(),
        Code::IdleReplies,
        3..=10,
    );
}

#[test]
fn exchanges_of_thanks() {
    let lines = [
        "Thanks so much for the itinerary!",
        "You're welcome, enjoy the trip!",
        "I appreciate it. Take care!",
        "You too! Don't hesitate to reach out.",
        "Will do. Goodbye for now!",
        "Goodbye, and safe travels!",
        "Thank you once more, it was lovely.",
        "My pleasure. All the best!",
        "Likewise. Until next time!",
        "Bye! Have a nice evening.",
        "Cheers, you too!",
        "Farewell, my friend.",
    ];
    stops(
        &rounds(12, |n| [say(lines[n]).by(["guide", "guest"][n % 2])]),
        Code::IdleReplies,
        3..=11,
    );
    stops(
        &rounds(36, |n| [say(lines[n % 12]).after(lines[11 - n % 12])]),
        Code::ReasoningCycle,
        3..=19,
    );
    let spanish = [
        "¡Muchas gracias!",
        "¡Gracias a ti!",
        "De nada, un placer.",
        "¡Hasta luego!",
    ];
    stops(
        &rounds(20, |n| [say(spanish[n % 4]).by(["ana", "luis"][n % 2])]),
        Code::AgentCycle,
        3..=12,
    );
}

#[test]
fn hand_off_rings() {
    let desks = ["visas", "flights", "hotels"];
    let excuses = [
        "Not my area.",
        "This belongs elsewhere.",
        "Someone else should look.",
        "I cannot act on this one.",
        "Please take over.",
        "Outside my remit.",
    ];
    let transfer = |n: usize| {
        call(&format!("transfer_to_{}", desks[(n + 1) % 3]), "{}", "ok").by(desks[n % 3])
    };
    stops(&rounds(24, |n| [transfer(n)]), Code::AgentCycle, 5..=13);
    stops(
        &rounds(24, |n| [transfer(n).saying(excuses[n % 6])]),
        Code::AgentCycle,
        5..=13,
    );
    let reasoned = |n: usize| {
        call(
            "handoff",
            format!(
                r#"{{"agent": "{}", "reason": "{} {}"}}"#,
                desks[(n + 1) % 3],
                excuses[n % 6],
                word(n)
            ),
            "Handed off.",
        )
    };
    stops(
        &rounds(24, |n| [reasoned(n).by(desks[n % 3])]),
        Code::AgentCycle,
        5..=14,
    );
    stops(&rounds(24, |n| [reasoned(n)]), Code::AgentCycle, 5..=14);
    let spoken = |n: usize| {
        say(format!(
            "Forwarding the outage alert to {}.",
            desks[(n + 1) % 3]
        ))
        .by(desks[n % 3])
    };
    stops(&rounds(24, |n| [spoken(n)]), Code::AgentCycle, 5..=14);
    let looks_first = |n: usize| {
        [
            call("get_case", r#"{"id": 3}"#, prose("case", 50)).by(desks[n % 3]),
            transfer(n),
        ]
    };
    stops(&rounds(24, looks_first), Code::AgentCycle, 8..=20);
}
