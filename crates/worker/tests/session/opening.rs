//! The recorded first view is used only while the worker would say the same.

use loopmeter_core::Timestamp;
use loopmeter_cost::Overrides;
use loopmeter_worker::{
    Opening, Settings, WorkerRequest, encode, examples::OPENING, questions::GetOverview,
};

use crate::{CATALOG, Page, TODAY, stored};

#[test]
fn it_answers_as_the_worker_does_and_only_under_the_same_settings_and_catalog() {
    let opening = Opening::record(stored(OPENING.id), CATALOG, TODAY);
    let mut page = Page::open(OPENING.id);
    page.settings.overrides = Overrides::default().to_json();
    let recorded = |settings: Settings| {
        opening.answer(&encode(&WorkerRequest::Ask(settings, GetOverview.into())))
    };
    assert_eq!(
        recorded(page.settings.clone()).unwrap(),
        encode(&page.ask(GetOverview))
    );
    assert_eq!(
        recorded(Settings {
            model: Some("gpt-4o".to_owned()),
            ..page.settings
        }),
        None
    );
    assert!(
        opening.holds_for(CATALOG, TODAY)
            && !opening.holds_for(&CATALOG.replacen("0.3", "0.4", 1), TODAY)
    );
}

#[test]
fn it_expires_when_a_price_that_it_shows_changes() {
    let catalog = r#"{"version": 1, "date": "2027-01-01", "default_model": "a", "shortlist": ["a"], "providers": [{"id": "p", "name": "P", "models": [
        {"id": "a", "prices": [{"input": 1, "output": 2}, {"from": "2027-03-01", "input": 2, "output": 2}]},
        {"id": "b", "prices": [{"input": 1, "output": 2}], "retires": "2027-02-01"}]}]}"#;
    let opening = Opening::record(stored(OPENING.id), catalog, TODAY);
    let holds_on = |day| opening.holds_for(catalog, Timestamp::parse(day).unwrap());
    assert!(holds_on("2027-02-28") && !holds_on("2027-03-01"));
}
