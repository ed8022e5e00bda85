//! Share links. One holds the view, the example and the settings, and has no place for a trace.
//! It all goes after the `#`, which browsers do not send to the server.

use leptos::prelude::*;
use loopmeter_core::Policy;
use loopmeter_cost::Overrides;
use loopmeter_report::spend::WhatIf;
use loopmeter_worker::{
    examples::{Example, FLEET, MONTH, OPENING},
    questions::{Plan, SharePlan, Tuning},
};

use super::App;

const VERSION: &str = "1";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Trace,
    Spend,
    Cost,
    Tune,
    /// The compact explorer that an article embeds.
    Widget,
}

impl View {
    const ALL: [Self; 5] = [
        Self::Trace,
        Self::Spend,
        Self::Cost,
        Self::Tune,
        Self::Widget,
    ];

    pub fn key(self) -> &'static str {
        ["trace", "spend", "cost", "tune", "widget"][self as usize]
    }

    fn find(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|view| view.key() == key)
    }
}

/// What a link sets. Whatever it leaves out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub view: View,
    pub example: Option<Example>,
    /// The run on show, among the example's.
    pub run: Option<u32>,
    pub model: Option<String>,
    pub policy: Option<Policy>,
    pub plan: Option<Plan>,
    pub tuning: Option<Tuning>,
    pub what_if: Option<WhatIf>,
    pub prices: Option<Overrides>,
}

impl Link {
    /// Reads what follows the `#`. A damaged part is left out, and named in the second value.
    pub fn parse(fragment: &str) -> (Self, Vec<String>) {
        let (mut link, mut damaged) = (Self::default(), Vec::new());
        for (key, value) in form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()) {
            let is_read = match &*key {
                "v" => value == VERSION,
                "view" => View::find(&value).map(|view| link.view = view).is_some(),
                "example" => fill(&mut link.example, Example::find(&value)),
                "run" => fill(&mut link.run, value.parse().ok()),
                "model" => fill(&mut link.model, Some(value.into_owned())),
                "policy" => fill(&mut link.policy, Policy::from_json(&value).ok()),
                "plan" => fill(&mut link.plan, serde_json::from_str(&value).ok()),
                "tuning" => fill(&mut link.tuning, serde_json::from_str(&value).ok()),
                "what_if" => fill(&mut link.what_if, serde_json::from_str(&value).ok()),
                "prices" => fill(&mut link.prices, Overrides::from_json(&value).ok()),
                _ => true,
            };
            if !is_read {
                damaged.push(if key == "v" {
                    "version".to_owned()
                } else {
                    key.into_owned()
                });
            }
        }
        (link, damaged)
    }

    pub fn fragment(&self) -> String {
        let parts = [
            ("v", Some(VERSION.to_owned())),
            ("view", Some(self.view.key().to_owned())),
            ("example", self.example.map(|example| example.id.to_owned())),
            ("run", self.run.map(|run| run.to_string())),
            ("model", self.model.clone()),
            (
                "policy",
                self.policy
                    .as_ref()
                    .map(|policy| policy.to_json().lines().map(str::trim).collect()),
            ),
            (
                "plan",
                self.plan
                    .as_ref()
                    .and_then(|plan| serde_json::to_string(plan).ok()),
            ),
            (
                "tuning",
                self.tuning
                    .and_then(|tuning| serde_json::to_string(&tuning).ok()),
            ),
            (
                "what_if",
                self.what_if
                    .and_then(|what_if| serde_json::to_string(&what_if).ok()),
            ),
            ("prices", self.prices.as_ref().map(Overrides::to_json)),
        ];
        let parts = parts
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)));
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(parts)
            .finish()
    }

    /// What to tell someone whose link has these damaged parts.
    pub fn damage_notice(damaged: &[String]) -> Option<String> {
        let parts = damaged.join(" and ");
        (!damaged.is_empty()).then(|| {
            format!("This link's {parts} could not be read, so it may have been cut short.")
        })
    }

    pub fn url(&self) -> String {
        let address = window().location().href().unwrap_or_default();
        format!(
            "{}#{}",
            address.split('#').next().unwrap_or_default(),
            self.fragment()
        )
    }

    /// The link, if all that follows the `#` is at most a view's name.
    pub fn without_settings(fragment: &str) -> Option<Self> {
        let view = match fragment {
            "" => View::default(),
            _ => View::find(fragment.strip_prefix("#view=")?)?,
        };
        Some(Self {
            view,
            ..Self::default()
        })
    }
}

fn fill<T>(slot: &mut Option<T>, value: Option<T>) -> bool {
    *slot = value;
    slot.is_some()
}

impl App {
    /// The settings as they stand, with none of the user's stored prices.
    pub fn link(self) -> Link {
        let example = self.source.read().example;
        Link {
            view: self.view.get(),
            example,
            run: example.and(self.run.get()),
            model: self.model.get(),
            policy: Some(self.policy.get()),
            plan: Some(self.plan.get()),
            tuning: Some(self.tuning.get()).filter(|_| self.view.get() == View::Tune),
            what_if: Some(self.what_if.get()).filter(|what_if| *what_if != WhatIf::default()),
            prices: Some(self.prices.linked.get()).filter(|linked| !linked.prices.is_empty()),
        }
    }

    /// The plan, with what the worker cannot know of its prices.
    pub fn plan_to_price(self) -> Plan {
        Plan {
            own_catalog: self.prices.catalog.read().is_some(),
            ..self.plan.get()
        }
    }

    /// Copies a link. In place of the user's own runs, it opens Monthly cost on their sums.
    pub fn share(self) {
        let mut link = untrack(|| self.link());
        let has_own_runs = link.example.is_none() && untrack(|| self.runs()) > 0;
        let mut plan = untrack(|| self.plan_to_price());
        if has_own_runs && link.view != View::Cost {
            (link.view, link.tuning, plan) = (View::Cost, None, plan.for_loaded_runs());
        }
        let question = SharePlan {
            plan,
            with_figures: link.view == View::Cost,
            is_example: link.example.is_some(),
        };
        self.ask_once(question, move |(plan, prices)| {
            let has_names = link.policy.as_ref().is_some_and(|policy| {
                !(policy.tools.is_empty()
                    && policy.expected.is_empty()
                    && policy.task_types.is_empty())
            });
            let has_sums = plan.from_runs && plan.figures.is_some();
            let prices = Some(prices).filter(|overrides| !overrides.prices.is_empty());
            let done = [
                (true, "Link copied. "),
                (has_sums, "It opens Monthly cost with your figures. "),
                (true, "It holds your settings, "),
                (has_names, "your policy's names of tools and tasks, "),
                (prices.is_some(), "your prices for the models shown, "),
                (has_sums, "sums of your runs, "),
                (true, "and no trace text."),
            ];
            let done = done
                .into_iter()
                .filter_map(|(holds, part)| holds.then_some(part));
            let link = Link {
                plan: Some(plan),
                prices,
                ..link.clone()
            };
            self.toast.copy(&link.url(), &String::from_iter(done));
        });
    }

    /// Applies the link in the address bar, and names the parts of it that are damaged.
    pub fn follow(self, link: Link, damaged: &[String]) {
        if let Some(notice) = Link::damage_notice(damaged) {
            self.toast.show(&notice);
        }
        // A widget stays one, and the page never becomes one, since only the page knows the user's prices.
        if (link.view == View::Widget) != (self.view.get_untracked() == View::Widget) {
            return drop(window().location().reload());
        }
        self.view.set(link.view);
        // One link's prices and figures end when another link is followed.
        let bare = Link {
            view: link.view,
            ..Link::default()
        };
        if link != bare || !damaged.is_empty() {
            self.prices.linked.set(link.prices.unwrap_or_default());
            self.plan.update(|plan| plan.figures = None);
        }
        link.model
            .into_iter()
            .for_each(|model| self.model.set(Some(model)));
        link.policy
            .into_iter()
            .for_each(|policy| self.policy.set(policy));
        link.plan.into_iter().for_each(|plan| self.plan.set(plan));
        link.tuning
            .into_iter()
            .for_each(|tuning| self.tuning.set(tuning));
        link.what_if
            .into_iter()
            .for_each(|what_if| self.what_if.set(what_if));
        // Going back to a followed link must not undo what the user has done since.
        if window()
            .location()
            .hash()
            .is_ok_and(|hash| hash.contains('&'))
            && link.view != View::Widget
        {
            let plain = format!("#view={}", link.view.key());
            let _ = window().history().and_then(|history| {
                history.replace_state_with_url(&Default::default(), "", Some(&plain))
            });
        }
        let is_first = self.loads.get_value() == 0 && link.view != View::Widget;
        link.example
            .or(is_first.then_some(match link.view {
                View::Spend => MONTH,
                View::Tune => FLEET,
                _ => OPENING,
            }))
            .into_iter()
            .for_each(|example| self.open_example(example));
        link.run.into_iter().for_each(|run| self.run.set(Some(run)));
    }
}

#[cfg(test)]
mod tests {
    use loopmeter_core::Preset;

    use super::*;

    #[test]
    fn a_link_reads_back_whole() {
        let mut policy = Policy::from(Preset::Classic);
        policy
            .tools
            .entry("a&b=<c> 日本".to_owned())
            .or_default()
            .polls = true;
        let link = Link {
            view: View::Cost,
            example: Example::find("weekend"),
            run: Some(3),
            model: Some("gpt-4o".to_owned()),
            policy: Some(policy),
            plan: Some(Plan {
                stop_after: None,
                hours: 0.5,
                ..Plan::default()
            }),
            tuning: Some(Tuning {
                handle: Some(1.5),
                ..Tuning::default()
            }),
            what_if: Some(WhatIf {
                result_cap: Some(500),
                ..WhatIf::default()
            }),
            prices: Some(Overrides::default()),
        };
        assert_eq!(
            Link::parse(&format!("#{}", link.fragment())),
            (link, Vec::new())
        );
    }

    #[test]
    fn a_link_cut_short_keeps_its_whole_parts_and_names_the_rest() {
        let (link, damaged) = Link::parse("v=1&view=tune&policy=%7B%22preset%22%3A%22cla");
        assert_eq!(
            (link.view, link.policy, damaged),
            (View::Tune, None, vec!["policy".to_owned()])
        );
    }
}
