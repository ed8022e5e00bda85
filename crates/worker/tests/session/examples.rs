//! Each example shows what its title says.

use loopmeter_core::{Level, Policy};
use loopmeter_report::VerdictKind;
use loopmeter_worker::{
    WorkerRequest,
    examples::{EXAMPLES, Example, Group, WIDGET_PAIRS},
    questions::{Diagnose, GetOutline, GetPrices, Plan},
};

use crate::{Page, TODAY};

#[test]
fn each_loop_is_stopped_as_one_finding_of_its_own_kind() {
    for example in EXAMPLES
        .into_iter()
        .filter(|example| example.group == Group::Loop)
    {
        let report = Page::open(example.id).shown().report;
        let findings: Vec<_> = report
            .findings
            .iter()
            .map(|finding| (finding.code.reference().code, finding.level))
            .collect();
        assert_eq!(findings, [(example.id, Level::Stop)]);
    }
}

#[test]
fn each_lookalike_is_let_through() {
    for example in EXAMPLES
        .into_iter()
        .filter(|example| example.group == Group::Lookalike)
    {
        let report = Page::open(example.id).shown().report;
        // That one does loop for a while, and gets out by itself.
        let status = match example.id {
            "late-refund" => VerdictKind::Wasteful,
            _ => VerdictKind::Clean,
        };
        assert_eq!(
            (report.verdict.status, report.stop_step),
            (status, None),
            "{}",
            example.id
        );
        assert_eq!(
            Example::find(example.counterpart.unwrap()).unwrap().group,
            Group::Loop
        );
    }
}

#[test]
fn an_outline_gives_the_stop_and_the_saving_that_a_full_replay_does() {
    for id in WIDGET_PAIRS.as_flattened() {
        let mut page = Page::open(id);
        let outline = page.ask(GetOutline).unwrap();
        for repeats in [1, 2, 3, 4, 9, 50] {
            let threshold = outline.under(Some(repeats));
            let policy = Policy {
                sensitivity: Some(threshold.sensitivity),
                ..Policy::default()
            };
            page.settings.policy = policy.to_json();
            let report = page.shown().report;
            assert_eq!(threshold.stop_step, report.stop_step, "{id}, {repeats}");
            let difference = threshold.saved.lower_bound() - report.saved_usd.lower_bound();
            assert!(difference.abs() < 1e-9, "{id}, {repeats}");
        }
    }
}

#[test]
fn a_month_of_an_outline_costs_what_its_run_does() {
    let stuck = WIDGET_PAIRS.map(|[stuck, _]| stuck);
    for id in stuck.into_iter().chain(["costly-session", "polling"]) {
        let mut page = Page::open(id);
        let (outline, report) = (page.ask(GetOutline).unwrap(), page.shown().report);
        // The widget's own examples are priced from the catalog, and can take any loop rate.
        assert_eq!(outline.sums.is_none(), stuck.contains(&id), "{id}");
        let plan = Plan {
            workload: outline.workload,
            runs_per_month: Some(outline.workload.runs_per_month),
            models: Some(Vec::from_iter(outline.model)),
            figures: outline.sums,
            ..Plan::default()
        };
        let month = page.ask(plan).projection;
        let run = report.cost_usd.lower_bound() - 0.95 * report.wasted_usd.lower_bound();
        let ratio = month.today.unwrap() / month.runs_per_month / run;
        assert!((ratio - 1.0).abs() < 0.01, "{id}: {ratio}");
    }
}

#[test]
fn the_long_examples_are_stopped_within_15_steps_and_give_a_handful_of_findings() {
    for (id, code) in [("weekend", "tool-retry"), ("ring", "agent-cycle")] {
        let mut page = Page::open(id);
        let report = page.shown().report;
        let loops: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| finding.code.is_loop())
            .collect();
        let loop_start = report.steps - 47_000 + 1;
        assert_eq!(
            Vec::from_iter(loops.iter().map(|finding| finding.code.reference().code)),
            [code]
        );
        assert!(
            (loop_start..loop_start + 15).contains(&report.stop_step.unwrap()),
            "{id}: {:?}",
            report.stop_step
        );
        assert!(
            report.findings.len() <= 5 && loops[0].wasted_steps > 46_990,
            "{id}: {:?}",
            report.findings
        );
        assert_eq!(
            page.ask(Diagnose)
                .agents
                .map(|agents| agents.rings.items.len()),
            (id == "ring").then_some(1)
        );
    }
}

#[test]
fn the_strip_and_the_curve_add_up_to_the_report() {
    for id in ["oscillation", "polling", "weekend"] {
        let shown = Page::open(id).shown();
        let (report, end) = (&shown.report, shown.curve.last().unwrap());
        let wasted_steps: u32 = report
            .findings
            .iter()
            .map(|finding| finding.wasted_steps)
            .sum();
        assert_eq!(
            shown.strip.iter().map(|cell| cell.wasted).sum::<u32>(),
            wasted_steps
        );
        assert!((end.spent_usd - report.cost_usd.exact().unwrap()).abs() < 1e-6);
        assert!((end.wasted_usd - report.wasted_usd.exact().unwrap()).abs() < 1e-6);
    }
}

#[test]
fn detection_goes_on_without_a_catalog() {
    let mut page = Page::open("tool-retry");
    let priced = page.shown().report;
    page.session
        .handle(WorkerRequest::Catalog(Ok("<html>".to_owned()), TODAY));
    let unpriced = page.shown().report;
    assert_eq!(
        (unpriced.stop_step, unpriced.cost_usd.known()),
        (priced.stop_step, None)
    );
    assert!(page.ask(GetPrices).error.unwrap().contains("line 1"));
}
