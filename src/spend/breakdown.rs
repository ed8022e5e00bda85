//! The bill by origin, project, model, tool and agent. Choosing a row narrows everything to it.

use leptos::prelude::*;
use loopmeter_core::format::{count, figure};
use loopmeter_report::spend::{Dimension, Filter, Origin, Total};

use super::{Summary, origin_bar, origin_ink, rows, timeline::model_ink};
use crate::{browser::css_percent, chart::Ink, state::App};

const FIRST_SHOWN: usize = 5;

type Field = fn(&mut Filter) -> &mut Option<String>;

const LISTS: [(Dimension, &str, Field); 4] = [
    (Dimension::Project, "By project", |filter| {
        &mut filter.project
    }),
    (Dimension::Model, "By model", |filter| &mut filter.model),
    (Dimension::Tool, "Results by tool", |filter| {
        &mut filter.tool
    }),
    (Dimension::Agent, "By agent", |filter| &mut filter.agent),
];

#[component]
pub fn Breakdowns() -> impl IntoView {
    let summary = Summary::get();
    let origins = move || {
        summary.with(|summary| {
            let usd = |origin: Origin| {
                let row = rows(summary, Dimension::Origin)
                    .iter()
                    .find(|row| row.key == origin.label());
                (origin, row.map_or(0.0, |row| row.cost_usd.lower_bound()))
            };
            origin_bar(Origin::ALL.map(usd).into())
        })
    };
    view! {
        <section class="card" id="breakdown">
            <h2>"What it was spent on"</h2>
            {origins}
            <div class="pair">{LISTS.map(|(dimension, title, field)| list(dimension, title, field))}</div>
        </section>
    }
}

fn list(dimension: Dimension, title: &'static str, field: Field) -> AnyView {
    let (choices, summary) = (App::get().spend, Summary::get());
    let shows_all = RwSignal::new(false);
    let all = Memo::new(move |_| {
        summary
            .with(|summary| rows(summary, dimension).to_vec())
            .unwrap_or_default()
    });
    let keys = move || {
        let most = if shows_all.get() {
            usize::MAX
        } else {
            FIRST_SHOWN
        };
        Vec::from_iter(all.read().iter().take(most).map(|row| row.key.clone()))
    };
    let row = move |key: String| {
        let key = StoredValue::new(key);
        let usd = move || {
            let is_own = |row: &&Total| row.key == *key.read_value();
            all.read()
                .iter()
                .find(is_own)
                .map(|row| row.cost_usd)
                .unwrap_or_default()
        };
        let width = move || {
            let dearest = all
                .read()
                .first()
                .and_then(|dearest| usd().share_of(dearest.cost_usd));
            css_percent(dearest.unwrap_or(0.0))
        };
        let ink = move || match dimension {
            Dimension::Model => summary
                .with(|summary| model_ink(summary, &key.read_value()))
                .unwrap_or(Ink::Muted),
            Dimension::Tool => origin_ink(Origin::ToolResults),
            _ => Ink::Muted,
        };
        let is_chosen = move || *field(&mut choices.filter.get()) == Some(key.get_value());
        let choose = move |_| {
            let chosen = (!is_chosen()).then(|| key.get_value());
            choices.narrow(|filter| *field(filter) = chosen);
        };
        view! {
            <li>
                <button aria-pressed=move || is_chosen().to_string() on:click=choose>
                    <span>{key.get_value()}</span>
                    <b>{move || figure(usd())}</b>
                    <i class=move || ink().class() style:width=width></i>
                </button>
            </li>
        }
    };
    let more = move || match shows_all.get() {
        true => "Show fewer".to_owned(),
        false => format!(
            "Show {} more",
            count(all.read().len().saturating_sub(FIRST_SHOWN) as f64)
        ),
    };
    view! {
        <div class="ranking" hidden=move || all.read().is_empty()>
            <h3>{title}</h3>
            <ul aria-label=title><For each=keys key=String::clone children=row /></ul>
            <button class="quiet" hidden=move || all.read().len() <= FIRST_SHOWN on:click=move |_| shows_all.update(|all| *all = !*all)>{more}</button>
        </div>
    }
    .into_any()
}
