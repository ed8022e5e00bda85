//! The third part: a month of runs on each model, with the differences.

use leptos::prelude::*;
use loopmeter_core::format::signed_percent;
use loopmeter_cost::forecast::{Field, Net, Projection, Row, good_runs};
use loopmeter_web::{
    browser::css_percent,
    controls::{Select, notes},
};
use loopmeter_worker::questions::Outlook;

use crate::state::Widget;

const VOLUMES: [f64; 10] = [100.0, 500.0, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 1e6];
const LOOP_RATES: [f64; 7] = [0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2];

#[component]
pub fn Month(widget: Widget) -> impl IntoView {
    let with = move |part: fn(&Outlook) -> Option<String>| move || part(&*widget.outlook()?);
    let failure = move || {
        let cause = widget.failure()?;
        Some(view! { <p class="notice" role="alert">"A month cannot be priced: "{cause}"."</p> })
    };
    // Drawn again only when the models change, so that the bars move and the focus stays.
    let models = Memo::new(move |_| {
        widget
            .outlook()
            .map_or(0, |month| month.projection.rows.len())
    });
    let is_from_link = Memo::new(move |_| widget.outlook().is_some_and(|month| month.is_from_link));
    let is_export = Memo::new(move |_| {
        widget
            .outlook()
            .is_some_and(|month| month.projection.is_export())
    });
    let caveats = move || {
        let outlook = widget.outlook()?;
        let month = &outlook.projection;
        let source = match (widget.follows_run(), outlook.is_from_link) {
            (true, true) => "Each run is like those that you pasted.",
            (true, false) => "Each run is like the one in part 1, with or without its loop.",
            (false, true) => "These are the publisher's figures.",
            (false, false) => "The work is as the publisher described it.",
        };
        let good_runs = match month.sample {
            None if month.stop_after.is_some() => {
                "Good runs are cut off as often as in public test runs. "
            }
            _ => "",
        };
        let fixed = [
            source,
            &format!(
                "{good_runs}Every model takes the same steps here, though a cheaper one may fail more often."
            ),
        ];
        let lines = fixed
            .into_iter()
            .map(str::to_owned)
            .chain(month.prices.iter().chain(&month.caveats).cloned());
        Some(notes(lines.collect()))
    };
    view! {
        <header>
            <h1 id="monthly-verdict">{move || with(|month| Some(month.projection.headline()))().unwrap_or("A month of runs".to_owned())}</h1>
            <p id="monthly-trade" aria-live="polite">{with(trade)}</p>
        </header>
        {failure}
        <div class="fields" hidden=move || is_export.get() || models.get() == 0>
            {field(widget, Field::RunsPerMonth, "Runs a month", &VOLUMES)}
            {move || (!is_from_link.get()).then(|| field(widget, Field::LoopRate, "Runs that get stuck", &LOOP_RATES))}
        </div>
        <div class="month" tabindex="0" role="group" aria-label="Cost by model">
            <fieldset hidden=move || models.get() == 0>
                <legend>"Pick the model to compare the others with."</legend>
                <ul class="key" hidden=move || widget.repeats().is_none() || is_export.get()>
                    <li><i></i>"Cost with this stop"</li>
                    <li><i class="saved"></i>"Saved"</li>
                    <li>{with(|outlook| Some(format!("Against {}", outlook.projection.today_text()?)))}</li>
                </ul>
                {move || (0..models.get()).map(|index| model_bar(widget, index)).collect_view()}
            </fieldset>
            {caveats}
        </div>
    }
}

fn trade(outlook: &Outlook) -> Option<String> {
    let month = &outlook.projection;
    let Some(net) = month.baseline()?.net.filter(|_| month.stop_after.is_some()) else {
        return month.trade();
    };
    let money = match net.saving() {
        usd @ ..0.0 => format!("add {}", month.dollars(-usd)),
        usd => format!("save {}", month.dollars(usd)),
    };
    let stopped = good_runs(month.good_runs_stopped());
    Some(format!(
        "That is with no guard. This stop would {money}, and cut off {stopped}."
    ))
}

/// A menu of round values, and the present one if that is not among them.
fn field(
    widget: Widget,
    field: Field,
    label: &'static str,
    round_values: &'static [f64],
) -> AnyView {
    let value = move || widget.outlook().map_or(0.0, |month| month.workload[field]);
    let options = move || {
        let mut values = round_values.to_vec();
        if !values.contains(&value()) {
            values.insert(values.partition_point(|&round| round < value()), value());
        }
        Vec::from_iter(
            values
                .into_iter()
                .map(|value| (field.show(value), field.show(value))),
        )
    };
    let choose = move |text: String| {
        if let Some(&value) = round_values
            .iter()
            .find(|&&value| field.show(value) == text)
        {
            let mut plan = widget.plan.write();
            plan.workload[field] = value;
            if field == Field::RunsPerMonth {
                (plan.runs_per_month, plan.invoice) = (Some(value), None);
            }
        }
    };
    let chosen = Signal::derive(move || field.show(value()));
    view! { <Select label=label options=Signal::derive(options) chosen=chosen on_choose=Callback::new(choose) /> }.into_any()
}

fn model_bar(widget: Widget, index: usize) -> AnyView {
    let with = move |part: fn(&Projection, &Row) -> Option<String>| {
        move || {
            let month = &widget.outlook()?.projection;
            part(month, month.rows.get(index)?)
        }
    };
    let is_baseline = move || with(|_, row| row.baseline.then(String::new))().is_some();
    let choose = move |_| {
        let model = untrack(with(|_, row| Some(row.model.id.clone())));
        widget.plan.write().baseline = model;
    };
    let direction = |month: &Projection, row: &Row| {
        let usd = month.change(row.net?)?.usd;
        Some(if usd > 0.0 { "change more" } else { "change" }.to_owned())
    };
    let change = |month: &Projection, row: &Row| {
        let change = month.change(row.net?)?;
        Some(
            change
                .share
                .map_or(month.signed_dollars(change.usd), signed_percent),
        )
    };
    view! {
        <label class="model">
            <input type="radio" name="baseline" prop:checked=is_baseline on:change=choose />
            <span>{with(|_, row| Some(row.label()))}</span>
            <b>{with(|month, row| Some(row.net.map_or("no price".to_owned(), |net| month.dollars(net.total()))))}</b>
            <span class=with(direction)>{with(change)}</span>
            <span class="track">
                <i class="saved" style:width=with(|month, row| width(month, row.net?.unguarded))></i>
                <i style:width=with(|month, row| width(month, row.net?.total()))></i>
            </span>
        </label>
    }
    .into_any()
}

fn width(month: &Projection, usd: f64) -> Option<String> {
    let longer = |net: Net| net.unguarded.max(net.total());
    let nets = month.rows.iter().filter_map(|row| row.net);
    let longest = nets.map(longer).fold(f64::MIN_POSITIVE, f64::max);
    Some(css_percent(usd / longest))
}
