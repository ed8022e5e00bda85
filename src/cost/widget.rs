//! The compact explorer that an article embeds. It holds no trace, and speaks only to its host page.

use leptos::{html::Div, prelude::*};
use loopmeter_worker::questions::Outlook;
use serde_json::{Value, json};

use super::{
    ModelFigure, Priced,
    linked::LinkNotice,
    summary::Caveats,
    threshold::ThresholdControl,
    workload::{LeadingFields, SampleFields, WorkloadPresets},
};
use crate::{
    browser::on_resize,
    state::{App, Link, View},
    ui::Select,
};

#[component]
pub fn Widget() -> impl IntoView {
    let app = App::get();
    let priced = Priced::provide(|plan| plan);
    let lacks_runs = priced.lacks_runs();
    let (_, damaged) = Link::parse(&window().location().hash().unwrap_or_default());
    let root = NodeRef::<Div>::new();
    on_resize(
        root,
        Box::new(|element| {
            tell_host(
                "resize",
                json!(element.get_bounding_client_rect().height().ceil()),
            )
        }),
    );
    Effect::new(move || {
        priced.with(announce);
    });
    let models = move || {
        priced
            .with(|outlook| {
                outlook
                    .projection
                    .rows
                    .iter()
                    .map(|row| (row.model.id.clone(), row.model.name.clone()))
                    .collect()
            })
            .unwrap_or_default()
    };
    let baseline = move || priced.baseline().unwrap_or_default();
    view! {
        <div class="card verdict" node_ref=root>
            {Link::damage_notice(&damaged).map(|text| view! { <p class="notice" role="alert">{text}</p> })}
            <LinkNotice />
            <h1 id="monthly-verdict" aria-live="polite">{move || priced.with(|outlook| outlook.projection.headline()).unwrap_or("Monthly cost".to_owned())}</h1>
            <p class="story" id="monthly-trade">{move || priced.with(|outlook| outlook.projection.trade())}</p>
            <div class="fields">
                {move || (!lacks_runs.get()).then(WorkloadPresets)}
                <Select
                    label="Baseline"
                    options=Signal::derive(models)
                    chosen=Signal::derive(baseline)
                    on_choose=Callback::new(move |model| app.plan.update(|plan| plan.baseline = Some(model)))
                />
            </div>
            {move || if lacks_runs.get() { SampleFields().into_any() } else { LeadingFields().into_any() }}
            <ThresholdControl />
            <h2 class="offscreen">"Cost by model"</h2>
            <ModelFigure />
            <Caveats />
            <a target="_blank" rel="noopener" href=move || Link { view: View::Cost, ..app.link() }.url()>"Open in Loopmeter"</a>
        </div>
    }
}

fn announce(outlook: &Outlook) {
    let rows = &outlook.projection.rows;
    let baseline = outlook.projection.baseline().map(|row| &row.model.id);
    let models: Vec<_> = rows.iter().map(|row| &row.model.id).collect();
    let selections = json!({"models": models, "baseline": baseline, "workload": outlook.workload, "stop_after_repeats": outlook.projection.stop_after});
    tell_host("user_selections", selections);
    let costs = rows.iter().map(|row| {
        json!({"model": row.model.id, "net_usd": row.net.map(|net| net.total()), "monthly_usd": row.monthly.map(|cost| cost.guarded), "unguarded_usd": row.monthly.map(|cost| cost.unguarded)})
    });
    tell_host(
        "calculated_monthly_cost",
        json!({"models": Value::from_iter(costs)}),
    );
    let deltas = rows.iter().map(|row| {
        json!({"model": row.model.id, "delta_usd": row.delta.map(|delta| delta.usd), "delta_share": row.delta.and_then(|delta| delta.share)})
    });
    tell_host(
        "comparison_delta",
        json!({"baseline": baseline, "models": Value::from_iter(deltas)}),
    );
}

/// Any origin may listen: the message holds only the widget's own settings and figures.
fn tell_host(name: &str, detail: Value) {
    let message = js_sys::JSON::parse(&json!({"loopmeter": name, "detail": detail}).to_string());
    if let (Ok(message), Ok(Some(host))) = (message, window().parent()) {
        let _ = host.post_message(&message, "*");
    }
}
