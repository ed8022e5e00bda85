//! A policy calibrated on the good runs.

use leptos::prelude::*;
use loopmeter_core::{
    Policy,
    format::{count, share},
    parse::Quantity,
};
use loopmeter_tune::{RunGroup, Stakes, Summary};
use loopmeter_worker::questions::Recommend;

use crate::{
    chart::AxisFormat,
    cost::StopCost,
    policy::download_policy,
    state::App,
    ui::{NumberField, Table, Value, notes},
};

/// `noted` are the caveats that the view already shows.
#[component]
pub fn Recommendation(noted: Signal<Vec<String>>) -> impl IntoView {
    let app = App::get();
    let limit = Memo::new(move |_| app.tuning.get().max_good_stopped);
    let answer = app.ask(move || Some(Recommend(limit.get())));
    let policy = move || Policy::from_json(&answer.get_untracked()?.policy).ok();
    let promises_nothing = move || {
        answer
            .get()
            .is_none_or(|answer| !answer.groups.iter().any(|group| group.calibrated))
    };
    // An invoice sets the volume, so Monthly cost is asked for it.
    let month = app.ask(move || Some(app.plan.get().for_loaded_runs()));
    let trade = Memo::new(move |_| {
        let [now, then] = answer.get().filter(|_| !promises_nothing())?.trades;
        let runs_per_month = month.read().as_ref()?.projection.runs_per_month;
        now.against(
            &then,
            Stakes {
                runs_per_month,
                stop_cost: app.plan.read().stop_cost,
            },
        )
    });
    let present_wins = move || trade.get().is_some_and(|(wins, _)| wins);
    let adopt = move |_| {
        if let Some(policy) = policy() {
            app.policy.set(policy);
            app.toast.show("The recommended policy is in use.");
        }
    };
    view! {
        <section class="card" id="recommendation">
            <header class="card-head">
                <h2>"Recommended policy"</h2>
                <NumberField
                    label="Good runs that it may stop"
                    kind=Quantity::Share
                    range=(0.0, 0.5)
                    value=Signal::derive(move || Some(limit.get()))
                    on_change=Callback::new(move |share: Option<f64>| app.tuning.update(|tuning| tuning.max_good_stopped = share.unwrap_or_default()))
                />
            </header>
            <div class="dial threshold" hidden=move || trade.read().is_none()>
                <p id="recommended-trade" aria-live="polite">{move || trade.get().map(|(_, sentence)| sentence)}</p>
                <StopCost />
            </div>
            <div class="pair">{move || answer.get().map(|answer| answer.groups.iter().map(group_view).collect_view())}</div>
            {move || answer.get().map(|answer| notes(answer.caveats.into_iter().filter(|caveat| !noted.read().contains(caveat)).collect()))}
            <div class="buttons" hidden=promises_nothing>
                <button class:primary=move || !present_wins() on:click=adopt>"Use this policy"</button>
                <button on:click=move |_| policy().iter().for_each(download_policy)>"Download it"</button>
            </div>
        </section>
    }
}

fn of(part: u32, whole: u32) -> String {
    format!("{} of {}", count(part.into()), count(whole.into()))
}

fn group_view(group: &RunGroup) -> impl IntoView + use<> {
    let change = |name: &str, before: String, after: String| {
        vec![name.into(), Value::figure(before), Value::figure(after)]
    };
    let result =
        |name, show: fn(&Summary) -> String| change(name, show(&group.before), show(&group.after));
    let rules = App::get().policy.read_untracked().rules(None, None);
    let settings = group.changes.iter().map(|each| {
        let [name, before, after] = each.cells(&rules);
        change(&name, before, after)
    });
    let mut results = Vec::new();
    if group.before.failed > 0 {
        results.push(result("Failed spend saved", |summary| {
            share(summary.saved_share())
        }));
    }
    if group.before.good > 0 {
        results.push(result("Good runs stopped", |summary| {
            of(summary.good_stopped, summary.good)
        }));
    }
    if group.before.unlabelled > 0 {
        results.push(result("Runs with no outcome stopped", |summary| {
            of(summary.unlabelled_stopped(), summary.unlabelled)
        }));
    }
    let changes = Table::new(
        &["On these runs", "Now", "Recommended"],
        results.into_iter().chain(settings).collect(),
    );
    let budgets = group.budgets.iter().map(|budget| {
        let info = budget.gauge.info();
        vec![
            info.label.into(),
            AxisFormat::from(info.unit).value(budget.p95),
            AxisFormat::from(info.unit).value(budget.p99),
        ]
    });
    let task = match group.before.unlabelled {
        0 => "A good task uses",
        _ => "A presumed good task uses",
    };
    let budgets = Table::new(&[task, "95th percentile", "99th"], budgets.collect());
    view! {
        <div class="stack group">
            <h3>{group.title.clone()}</h3>
            <p class="hint">{group.promise.clone()}</p>
            {group.calibrated.then(|| changes.view("Recommended changes"))}
            {(!budgets.rows.is_empty()).then(|| budgets.view("Percentile budgets"))}
        </div>
    }
}
