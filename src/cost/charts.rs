//! The pictures of Monthly cost, each titled with its point.

use loopmeter_core::format::{count, counted, dollars};
use loopmeter_cost::forecast::{BUDGETS_ONLY, Net, Projection, Row, good_runs};
use loopmeter_worker::questions::Outlook;

use crate::chart::{
    Axis, AxisFormat, Bar, Bars, Chart, ChartColumn, ChartSeries, Heat, Ink, LineChart, Mark, Plot,
};

const THRESHOLD_LABEL: &str = "Repeats before a stop";
/// The grid's columns, beside the chosen threshold and no guard.
const GRID_THRESHOLDS: [u32; 4] = [3, 5, 10, 20];

fn priced(month: &Projection) -> impl Iterator<Item = (&Row, Net)> {
    month.rows.iter().filter_map(|row| Some((row, row.net?)))
}

/// A chart that names the models which it cannot show.
fn chart(month: &Projection, title: String, note: String, plot: Plot) -> Chart {
    let unpriced = month
        .rows
        .iter()
        .filter(|row| row.net.is_none() && !row.model.lacks_tokens);
    let unpriced = Vec::from_iter(unpriced.map(|row| row.model.name.as_str())).join(", ");
    let left_out = match unpriced.as_str() {
        "" => String::new(),
        names => format!(" Not shown, for want of a price: {names}."),
    };
    Chart {
        title,
        note: note + &left_out,
        plot,
    }
}

/// A figure of the options, from the lowest to the highest.
fn span(
    month: &Projection,
    pick: impl Fn(Net) -> Option<f64>,
    show: fn(&Projection, f64) -> String,
) -> Option<String> {
    let values = priced(month).filter_map(|(_, net)| pick(net));
    let (low, high) = values
        .map(|usd| (usd, usd))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let [low, high] = [low, high].map(|usd| show(month, usd));
    Some(if low == high {
        low
    } else {
        format!("{low} to {high}")
    })
}

fn bars_note(month: &Projection) -> String {
    if month.is_export() {
        return "A month of the same tokens at other prices.".to_owned();
    }
    let guard = if month.stop_after.is_some() {
        "with the guard on"
    } else {
        "with no guard"
    };
    format!(
        "{} a month, {guard}. Same steps, other prices.",
        counted(month.runs_per_month.round() as u64, "run")
    )
}

pub fn monthly(outlook: &Outlook) -> Option<Chart> {
    let month = &outlook.projection;
    let span = span(month, |net| Some(net.total()), Projection::dollars)?;
    let bar = |label: String, net: Net, waste: f64| {
        let waste = waste.min(net.unguarded - net.saved);
        Bar {
            label,
            values: vec![
                net.unguarded - net.saved - waste,
                waste,
                net.stops,
                net.saved,
            ],
            total: net.total(),
            summary: month.dollars(net.total()),
        }
    };
    let today = (month.baseline())
        .filter(|_| month.stop_after.is_some())
        .and_then(|row| {
            let (monthly, unguarded) = (row.monthly?, month.today?);
            let net = Net {
                unguarded,
                ..Net::default()
            };
            Some(bar(
                "Today, with no guard".to_owned(),
                net,
                monthly.prevented + monthly.remaining,
            ))
        });
    let options = priced(month).map(|(row, net)| bar(row.label(), net, row.waste_left));
    let mut plot = Bars {
        subject: "Model",
        parts: vec![
            (Ink::Work, "Useful work"),
            (Ink::Waste, "Waste remaining"),
            (Ink::Amber, "Wrong stops"),
            (Ink::Saved, "Saved"),
        ],
        summary: "A month",
        bars: today.into_iter().chain(options).collect(),
    };
    if month.is_export() {
        plot.parts = vec![(Ink::Work, "Cost")];
        plot.bars.iter_mut().for_each(|bar| bar.values.truncate(1));
    }
    let plot = Plot::Bars(plot);
    Some(chart(
        month,
        format!("The options cost {span} a month"),
        bars_note(month),
        plot,
    ))
}

pub fn differences(outlook: &Outlook) -> Option<Chart> {
    let month = &outlook.projection;
    let span = span(
        month,
        |net| Some(month.change(net)?.usd),
        Projection::signed_dollars,
    )?;
    let bars = priced(month).filter_map(|(row, net)| {
        let usd = month.change(net)?.usd;
        Some(Bar {
            label: row.label(),
            values: vec![usd.min(0.0), usd.max(0.0)],
            total: usd,
            summary: month.change_text(net)?,
        })
    });
    let plot = Plot::Bars(Bars {
        subject: "Model",
        parts: vec![
            (Ink::Saved, "Less than today"),
            (Ink::Amber, "More than today"),
        ],
        summary: "From today",
        bars: bars.collect(),
    });
    Some(chart(
        month,
        format!("The bill would change by {span}"),
        bars_note(month),
        plot,
    ))
}

pub fn net_saving(outlook: &Outlook) -> Option<Chart> {
    let month = &outlook.projection;
    let base = month
        .baseline()
        .filter(|row| !row.by_threshold.is_empty())?;
    let points = month.thresholds.iter().zip(&base.by_threshold);
    let points = Vec::from_iter(points.filter(|((repeats, _), _)| *repeats != BUDGETS_ONLY));
    let values = |pick: fn(f64, Net) -> f64| {
        Vec::from_iter(
            points
                .iter()
                .map(|((_, stopped), net)| pick(*stopped, **net)),
        )
    };
    let best = month.best().and_then(|index| points.get(index));
    let title = match best {
        Some(((repeats, _), net)) => format!(
            "Stopping after {} saves most: {} a month",
            counted(*repeats as usize, "repeat"),
            month.dollars(net.saving())
        ),
        None => "No threshold saves more than its wrong stops cost".to_owned(),
    };
    let source = match &month.sample {
        Some(_) => "Both are measured on the runs.",
        None => "Wrong stops are at the rates measured on public runs.",
    };
    let savings = values(|_, net| net.saving());
    let most = savings.iter().copied().fold(0.0, f64::max);
    let worst = savings.iter().copied().fold(0.0, f64::min);
    let cut_off = match most > 0.0 && worst < -most {
        true => format!(" The worst threshold loses {}.", month.dollars(-worst)),
        false => String::new(),
    };
    let column = |name: &str, format, pick| ChartColumn {
        name: name.to_owned(),
        format,
        values: values(pick),
    };
    let plot = Plot::Lines(LineChart {
        x: Axis::new(THRESHOLD_LABEL, AxisFormat::Count).logarithmic(true),
        y: Axis::new("Net saving a month", AxisFormat::Dollars),
        xs: Vec::from_iter(points.iter().map(|((repeats, _), _)| f64::from(*repeats))),
        series: vec![ChartSeries::area("Net saving", Ink::Saved, savings)],
        marks: Vec::from_iter(best.map(|((repeats, stopped), _)| Mark {
            at: f64::from(*repeats),
            label: format!("Best: stops {}", good_runs(*stopped)),
        })),
        handle: month.chosen().filter(|&index| index < points.len()),
        // A very early stop can lose so much that it would flatten the part where the choice lies.
        lowest: (most > 0.0).then_some(-most),
        columns: vec![
            column("Saved", AxisFormat::Dollars, |_, net| net.saved),
            column("Wrong stops", AxisFormat::Dollars, |_, net| net.stops),
            column("Good runs stopped", AxisFormat::Decimal, |stopped, _| {
                if stopped < 10.0 {
                    stopped
                } else {
                    stopped.round()
                }
            }),
        ],
        ..LineChart::default()
    });
    Some(Chart {
        title,
        note: format!(
            "What stopping loops saves, less what stopping good runs costs. {source}{cut_off}"
        ),
        plot,
    })
}

pub fn grid(outlook: &Outlook) -> Option<Chart> {
    let month = &outlook.projection;
    let (today, base) = (
        month.today?,
        month.baseline().filter(|_| !month.is_export())?,
    );
    let is_shown = |&(index, &(repeats, _)): &(usize, &(u32, f64))| {
        GRID_THRESHOLDS.contains(&repeats) || Some(index) == month.chosen()
    };
    let shown = Vec::from_iter(month.thresholds.iter().enumerate().filter(is_shown));
    let columns = shown.iter().map(|(_, (repeats, _))| match *repeats {
        BUDGETS_ONLY => "Budget".to_owned(),
        repeats => count(repeats.into()),
    });
    let rows = priced(month).map(|(row, net)| {
        let totals = shown
            .iter()
            .map(|(index, _)| row.by_threshold[*index].total());
        (
            row.label(),
            Vec::from_iter(totals.chain([net.unguarded]).map(|usd| usd - today)),
        )
    });
    let by_guard = base
        .by_threshold
        .iter()
        .map(|net| net.saving())
        .fold(0.0, f64::max);
    let by_model = priced(month)
        .map(|(_, net)| today - net.unguarded)
        .fold(0.0, f64::max);
    let title = match (by_model, by_guard) {
        (0.0, 0.0) => "Neither another model nor a threshold lowers the bill".to_owned(),
        (_, 0.0) => format!(
            "Another model saves up to {}, and no threshold saves anything",
            month.dollars(by_model)
        ),
        (0.0, _) => format!(
            "A threshold saves up to {}, and no other model is cheaper",
            month.dollars(by_guard)
        ),
        _ => format!(
            "Another model saves up to {}, and a threshold up to {}",
            month.dollars(by_model),
            month.dollars(by_guard)
        ),
    };
    let chosen = shown
        .iter()
        .position(|(index, _)| Some(*index) == month.chosen());
    let plot = Plot::Heat(Heat {
        x_label: THRESHOLD_LABEL.to_owned(),
        columns: columns.chain(["None".to_owned()]).collect(),
        rows: rows.collect(),
        chosen: chosen.unwrap_or(shown.len()),
    });
    let note = format!(
        "The difference from today's {} a month. The chosen threshold is outlined.",
        month.dollars(today)
    );
    Some(chart(month, title, note, plot))
}

/// One loop that nobody notices, on the baseline or else the first model.
pub fn burn(outlook: &Outlook) -> Option<String> {
    let burn = (outlook.burn.as_ref()).filter(|_| !outlook.projection.is_export())?;
    let baseline = outlook.projection.baseline().map(|row| &row.model.id);
    let mut lines = burn.series.iter();
    let line = lines
        .find(|line| Some(&line.model) == baseline)
        .or(burn.series.first())?;
    Some(format!(
        "On {} it makes {} calls in {} hours, and costs {}.",
        line.name,
        count(burn.calls),
        AxisFormat::Decimal.text(*burn.hours.last()?),
        dollars(*line.usd.last()?)
    ))
}
