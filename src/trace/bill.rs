//! The bill by kind of token, by model and by agent.

use leptos::prelude::*;
use loopmeter_core::{
    Dollars,
    format::{count, dollars, figure},
};
use loopmeter_report::{Report, Share};

use crate::{
    chart::AxisFormat,
    state::App,
    ui::{Panel, Table, Value, lazy, notes},
};

const MOST_ROWS: usize = 100;

#[component]
pub fn BillPanel() -> impl IntoView {
    let app = App::get();
    let summary = move || {
        let parts = app.with_shown(|shown| {
            Vec::from_iter(
                shown
                    .report
                    .cost_parts()
                    .map(|(kind, usd)| format!("{} {kind}", dollars(usd))),
            )
        });
        parts.map(|parts| parts.join(", "))
    };
    view! { <Panel id="bill" title="The bill in full" summary=Signal::derive(summary) body=|| lazy!(panels, Breakdown) /> }
}

#[component]
fn Breakdown() -> impl IntoView {
    let app = App::get();
    move || app.with_shown(|shown| tables(&shown.report))
}

fn tables(report: &Report) -> Vec<AnyView> {
    let mut views = vec![
        by_kind(report).view("The bill by kind of token"),
        shares("Model", &report.models, "Unnamed").view("The bill by model"),
    ];
    if report.agents.len() > 1 {
        views.push(shares("Agent", &report.agents, "Main agent").view("The bill by agent"));
    }
    let more = report
        .agents
        .len()
        .max(report.models.len())
        .saturating_sub(MOST_ROWS);
    views.push(notes(Vec::from_iter((more > 0).then(|| {
        format!("{} cheaper rows are not shown.", count(more as f64))
    }))));
    views
}

fn tokens(tokens: Option<u64>) -> Value {
    tokens.map_or(Value::figure("–".to_owned()), |tokens| {
        AxisFormat::Count.value(tokens as f64)
    })
}

fn money(usd: Dollars) -> Value {
    Value {
        number: usd.known(),
        ..Value::figure(figure(usd))
    }
}

fn by_kind(report: &Report) -> Table {
    let (recorded, estimated, cost) = (report.tokens, report.estimated_tokens, report.cost_by_kind);
    let rows = [
        (
            "All input",
            recorded.input,
            estimated.input,
            cost.map(|cost| cost.input + cost.cache_read + cost.cache_write),
        ),
        (
            "… of it cache reads",
            recorded.cache_read,
            estimated.cache_read,
            cost.map(|cost| cost.cache_read),
        ),
        (
            "… of it cache writes",
            recorded.cache_write,
            estimated.cache_write,
            cost.map(|cost| cost.cache_write),
        ),
        (
            "Output",
            recorded.output,
            estimated.output,
            cost.map(|cost| cost.output),
        ),
    ];
    let fees = cost.filter(|cost| cost.searches > 0.0).map(|cost| {
        (
            "Searches and fees",
            recorded.web_searches,
            None,
            Some(cost.searches),
        )
    });
    let stated = (cost.filter(|cost| cost.unsplit > 0.0))
        .map(|cost| ("As stated, not by kind", None, None, Some(cost.unsplit)));
    // The steps that have no price would add to every kind.
    let unpriced = report.cost_usd - report.cost_usd.lower_bound().into();
    let rows =
        rows.into_iter()
            .chain(fees)
            .chain(stated)
            .map(|(kind, recorded, estimated, usd)| {
                vec![
                    kind.into(),
                    tokens(recorded),
                    tokens(estimated),
                    money(Dollars::from(usd) + unpriced),
                ]
            });
    Table::new(&["Tokens", "Recorded", "Estimated", "Cost"], rows.collect())
}

fn shares(subject: &str, shares: &[Share], unnamed: &str) -> Table {
    let rows = shares.iter().take(MOST_ROWS).map(|share| {
        let name = share.name.as_deref().unwrap_or(unnamed);
        vec![
            name.into(),
            AxisFormat::Count.value(share.steps.into()),
            tokens(share.tokens.input),
            tokens(share.tokens.output),
            money(share.cost_usd),
        ]
    });
    Table::new(
        &[subject, "Steps", "Input", "Output", "Cost"],
        rows.collect(),
    )
}
