//! Figures that came in a link, in place of the sender's runs and prices.

use leptos::prelude::*;
use loopmeter_worker::questions::{Outlook, Plan};

use super::Priced;
use crate::state::App;

impl App {
    /// Changes what is priced. A link's figures no longer hold after that.
    pub(super) fn edit_work(self, edit: impl FnOnce(&mut Plan)) {
        self.plan.update(|plan| {
            edit(plan);
            plan.figures = None;
        });
    }
}

impl Priced {
    /// Whether the figures are sums of runs that only a link's sender has.
    pub(super) fn lacks_runs(self) -> Memo<bool> {
        let lacks = |outlook: &Outlook| outlook.is_from_link && outlook.projection.sample.is_some();
        Memo::new(move |_| self.with(lacks) == Some(true))
    }
}

#[component]
pub fn LinkNotice() -> impl IntoView {
    let priced = Priced::get();
    let notice = |outlook: &Outlook| {
        let text = match (outlook.is_from_link, &outlook.projection.sample) {
            _ if outlook.is_link_damaged => {
                "This link's figures could not be read, so it may have been cut short. The figures below are not the sender's."
            }
            (true, Some(_)) => {
                "These are the sender's figures. The link holds sums of their runs, and none of their text."
            }
            (true, None) => {
                "These are the sender's figures, at the sender's prices, until you change the work or the models."
            }
            (false, _) => return None,
        };
        Some(
            view! { <p class="notice" id="link-notice" class:calm=outlook.is_from_link>{text}</p> },
        )
    };
    move || priced.with(notice)
}
