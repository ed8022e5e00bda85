//! Pricing a month. A publisher's link holds either sums or work to price from the catalog, and the
//! code for each is fetched only if it is needed.

use std::sync::Arc;

use loopmeter_core::Timestamp;
use loopmeter_cost::{Catalog, Overrides};
use loopmeter_web::browser::{CATALOG_PATH, fetch_text, today};
use loopmeter_worker::questions::{Outlook, Plan, PriceList};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

/// As many as fit a phone's screen beside the controls.
const MOST_MODELS: usize = 6;
const NOT_FETCHED: &str = "part of this figure could not be fetched";

/// Prices a plan, or says why it cannot. Given a model, it compares the catalog's short list with that.
pub type MonthPricer = Arc<dyn Fn(Plan, Option<String>) -> Result<Outlook, String> + Send + Sync>;

/// The pricer for a plan that holds its own sums.
pub async fn by_sums() -> MonthPricer {
    load_by_sums()
        .await
        .unwrap_or_else(|_| failing(NOT_FETCHED.to_owned()))
}

/// The pricer for described work. `own_prices` are the publisher's, as JSON.
pub async fn by_catalog(own_prices: Option<String>) -> MonthPricer {
    match fetch_text(CATALOG_PATH).await {
        Ok(catalog) => (load_by_catalog(catalog, own_prices, today()).await)
            .unwrap_or_else(|_| failing(NOT_FETCHED.to_owned())),
        Err(cause) => failing(cause),
    }
}

fn failing(cause: String) -> MonthPricer {
    Arc::new(move |_, _| Err(cause.clone()))
}

#[wasm_split(sums, fallible)]
fn load_by_sums() -> Result<MonthPricer, SplitLoaderError> {
    let damaged =
        || "this link's figures could not be read, so it may have been cut short".to_owned();
    Ok(Arc::new(move |plan: Plan, _| {
        plan.as_sent().ok_or_else(damaged)
    }))
}

#[wasm_split(catalog, fallible)]
fn load_by_catalog(
    catalog: String,
    own_prices: Option<String>,
    today: Timestamp,
) -> Result<MonthPricer, SplitLoaderError> {
    Ok(read_prices(&catalog, own_prices, today).unwrap_or_else(failing))
}

fn read_prices(
    catalog: &str,
    own_prices: Option<String>,
    today: Timestamp,
) -> Result<MonthPricer, String> {
    let listed =
        Catalog::from_json(catalog).map_err(|error| format!("the catalog is invalid: {error}"))?;
    let damaged = |_| "this link's prices could not be read, so it may have been cut short";
    let overrides = own_prices.map_or(Ok(Overrides::default()), |text| Overrides::from_json(&text));
    let overrides = overrides.map_err(damaged)?;
    let catalog = listed.with_overrides(&overrides).map_err(damaged)?;
    Ok(Arc::new(move |mut plan, first_model| {
        if let Some(first) = first_model {
            let others = catalog.shortlist().iter().filter(|model| **model != first);
            let models = [&first].into_iter().chain(others).take(MOST_MODELS);
            plan.models = Some(models.cloned().collect());
        }
        let prices = PriceList {
            listed: &listed,
            overrides: &overrides,
            catalog: &catalog,
            today,
        };
        Ok(plan.priced(prices, None))
    }))
}
