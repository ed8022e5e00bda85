//! What the user has chosen in Spend and in the lists of runs. It outlives the views, so that
//! coming back from a run returns to the same place.

use leptos::prelude::*;
use loopmeter_report::spend::{Filter, Period};
use loopmeter_worker::questions::{Column, ListRuns};

use super::{Source, View};

#[derive(Clone, Copy)]
pub struct SpendChoices {
    pub filter: RwSignal<Filter>,
    pub period: RwSignal<Option<Period>>,
    pub spend_list: RwSignal<ListRuns>,
    pub tune_list: RwSignal<ListRuns>,
    /// The list's view, the run that was opened from it, and how far down the window its row was.
    pub opened: StoredValue<Option<(View, u32, f64)>>,
}

impl SpendChoices {
    pub fn new() -> Self {
        Self {
            filter: RwSignal::default(),
            period: RwSignal::default(),
            spend_list: RwSignal::default(),
            tune_list: RwSignal::new(ListRuns {
                column: Column::Wasted,
                ..ListRuns::default()
            }),
            opened: StoredValue::default(),
        }
    }

    /// A filter that was chosen for some runs must not hide the next ones.
    pub(super) fn clear_with_each(self, source: RwSignal<Source>) {
        Effect::new(move || {
            source.track();
            self.filter.set(Filter::default());
            self.opened.set_value(None);
            for list in [self.spend_list, self.tune_list] {
                list.update(|list| {
                    *list = ListRuns {
                        column: list.column,
                        ascending: list.ascending,
                        ..ListRuns::default()
                    }
                });
            }
        });
    }

    /// Changes the filter, and turns to the first page of what it leaves.
    pub fn narrow(self, change: impl FnOnce(&mut Filter)) {
        self.filter.update(change);
        self.spend_list.update(|list| list.page = 0);
    }
}
