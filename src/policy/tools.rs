//! What the trace cannot tell about a tool.

use leptos::prelude::*;
use loopmeter_core::policy::ToolSettings;

use loopmeter_worker::questions::GetArgumentNames;

use super::Exceptions;
use crate::{
    state::App,
    ui::{Check, Select},
};

type Flag = fn(&mut ToolSettings) -> &mut bool;

const POLLS: Flag = |tool| &mut tool.polls;
const READ_ONLY: Flag = |tool| &mut tool.read_only;
const HAS_EFFECTS: Flag = |tool| &mut tool.has_effects;
const IRREVERSIBLE: Flag = |tool| &mut tool.irreversible;

/// Each box's label, its flag, and the flags that cannot hold together with it.
const FLAGS: [(&str, Flag, &[Flag]); 4] = [
    ("It polls", POLLS, &[]),
    ("It only reads", READ_ONLY, &[HAS_EFFECTS, IRREVERSIBLE]),
    ("It has outward effects", HAS_EFFECTS, &[READ_ONLY]),
    ("It cannot be undone", IRREVERSIBLE, &[READ_ONLY]),
];

#[component]
pub fn Tools() -> impl IntoView {
    let app = App::get();
    let names = Memo::new(move |_| {
        let mut names = app
            .with_shown(|shown| shown.tools.clone())
            .unwrap_or_default();
        let others: Vec<_> = app
            .policy
            .read()
            .tools
            .keys()
            .filter(|name| !names.contains(name))
            .cloned()
            .collect();
        names.extend(others);
        names
    });
    let looping =
        untrack(|| app.with_shown(|shown| shown.report.main_loop()?.tools.first().cloned()))
            .flatten();
    let picked = RwSignal::new(looping);
    let name = move || {
        picked
            .get()
            .filter(|name| names.read().contains(name))
            .or_else(|| names.read().first().cloned())
            .unwrap_or_default()
    };
    let settings = move || {
        app.policy
            .read()
            .tools
            .get(&name())
            .cloned()
            .unwrap_or_default()
    };
    let store = move |settings: ToolSettings| {
        let name = name();
        app.policy.update(|policy| {
            policy.tools.insert(name, settings);
            policy
                .tools
                .retain(|_, settings| *settings != ToolSettings::default());
        });
    };
    let flags = FLAGS.map(|(label, flag, opposites)| {
        let set = move |on: bool| {
            let mut tool = settings();
            opposites.iter().for_each(|opposite| *opposite(&mut tool) = false);
            *flag(&mut tool) = on;
            store(tool);
        };
        view! { <Check label=label checked=Signal::derive(move || *flag(&mut settings())) on_change=Callback::new(set) /> }
    });
    let ignore = move |event| {
        let text = event_target_value(&event);
        let ignored_arguments = text
            .split([',', ';'])
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect();
        store(ToolSettings {
            ignored_arguments,
            ..settings()
        });
    };
    let arguments = app.ask(move || Some(GetArgumentNames(name())));
    let unknown = Memo::new(move |_| {
        let arguments = arguments.get().filter(|names| !names.is_empty())?;
        let mut unknown = settings().ignored_arguments;
        unknown.retain(|name| {
            !arguments
                .iter()
                .any(|known| ToolSettings::is_same_argument(known, name))
        });
        (!unknown.is_empty()).then(|| {
            format!(
                "In this run it has no argument named “{}”. It has: {}.",
                unknown.join("” or “"),
                arguments.join(", ")
            )
        })
    });
    view! {
        <div class="tools" hidden=move || names.read().is_empty()>
            <h3>"Tools"</h3>
            <div class="fields">
                <Select
                    label="Tool"
                    options=Signal::derive(move || names.get().into_iter().map(|name| (name.clone(), name)).collect())
                    chosen=Signal::derive(name)
                    on_choose=Callback::new(move |name| picked.set(Some(name)))
                />
                <label class="field">
                    <span>"Arguments to ignore"</span>
                    <input placeholder="such as nonce, trace_id" prop:value=move || settings().ignored_arguments.join(", ") on:change=ignore />
                    <small class:error=move || unknown.read().is_some() aria-live="polite">{move || unknown.get().unwrap_or("Separate names with commas.".to_owned())}</small>
                </label>
            </div>
            <div class="buttons">{flags}</div>
        </div>
        <Exceptions />
    }
}
