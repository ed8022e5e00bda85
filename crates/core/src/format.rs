//! Numbers, dollars and lists as people read them. A number that is not finite is shown as a dash.

use crate::Dollars;

const MINUS: &str = "−";

/// Writes the size with `write`, and a minus sign where the rounded result is not zero.
fn signed(value: f64, write: fn(f64) -> String) -> String {
    if !value.is_finite() {
        return "–".to_owned();
    }
    let text = write(value.abs());
    if value < 0.0 && text != write(0.0) {
        format!("{MINUS}{text}")
    } else {
        text
    }
}

fn with_plus(value: f64, write: fn(f64) -> String) -> String {
    let text = write(value);
    if value > 0.0 && value.is_finite() {
        format!("+{text}")
    } else {
        text
    }
}

/// A cost within a sentence: "$1.20", "at least $1.20" or "an unknown amount".
pub fn amount(usd: Dollars) -> String {
    marked(usd, "at least ").unwrap_or_else(|| "an unknown amount".to_owned())
}

/// A cost that stands alone, as in a table: "$1.20", "≥ $1.20" or "unpriced".
pub fn figure(usd: Dollars) -> String {
    marked(usd, "≥ ").unwrap_or_else(|| "unpriced".to_owned())
}

/// A [`figure`] that starts with a capital, to be shown large.
pub fn headline_figure(usd: Dollars) -> String {
    marked(usd, "≥ ").unwrap_or_else(|| "Unpriced".to_owned())
}

fn marked(usd: Dollars, if_partial: &str) -> Option<String> {
    let mark = if usd.exact().is_some() {
        ""
    } else {
        if_partial
    };
    Some(format!("{mark}{}", dollars(usd.known()?)))
}

/// A share of a cost, which is not known where either has no price.
pub fn share(share: Option<f64>) -> String {
    share.map_or_else(|| "not known".to_owned(), percent)
}

/// At most this many decimals, with no trailing zeros.
pub(crate) fn trimmed(size: f64, decimals: usize) -> String {
    let text = format!("{size:.decimals$}");
    if decimals == 0 {
        text
    } else {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

fn grouped(size: f64) -> String {
    // Printing a whole number as a float is many times slower.
    let digits = (size.round() as u128).to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `$1,234`, `$0.15`, `$0.0042`. Only nothing at all is `$0`.
pub fn dollars(amount: f64) -> String {
    signed(amount, |size| match size {
        0.0 => "$0".to_owned(),
        ..0.000_001 => "<$0.000001".to_owned(),
        ..0.001 => format!("${}", trimmed(size, if size < 0.000_1 { 6 } else { 5 })),
        ..0.009_95 => format!("${}", trimmed(size, 4)),
        ..99.995 => format!("${size:.2}"),
        _ => format!("${}", grouped(size)),
    })
}

/// A difference in dollars: `+$1,234`, `−$0.15`, `$0`.
pub fn signed_dollars(amount: f64) -> String {
    with_plus(amount, dollars)
}

/// A price per million tokens, unrounded: `$3`, `$0.075`, `$2.50`.
pub fn rate(price: f64) -> String {
    signed(price, |size| {
        let text = trimmed(size, 6);
        let has_one_decimal = text.rfind('.').is_some_and(|point| point + 2 == text.len());
        format!("${text}{}", if has_one_decimal { "0" } else { "" })
    })
}

/// The nearest whole number: `47,000`.
pub fn count(number: f64) -> String {
    signed(number, grouped)
}

/// A short form for axes: `0.25`, `950`, `47k`, `1.2M`.
pub fn compact(number: f64) -> String {
    signed(number, |size| {
        let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
        match units.into_iter().find(|(unit, _)| size >= unit * 0.9995) {
            Some((unit, letter)) => trimmed(size / unit, usize::from(size / unit < 100.0)) + letter,
            None => trimmed(
                size,
                [100.0, 10.0, 0.1, 0.01]
                    .iter()
                    .filter(|&&mark| size < mark)
                    .count(),
            ),
        }
    })
}

/// A share as a percentage: `5%`, `0.3%`. Only none is `0%`, and only all is `100%`.
pub fn percent(share: f64) -> String {
    signed(share, |size| match size * 100.0 {
        0.0 => "0%".to_owned(),
        ..0.01 => "<0.01%".to_owned(),
        percent @ ..1.0 => trimmed(percent, 2) + "%",
        percent @ ..10.0 => trimmed(percent, 1) + "%",
        percent @ 99.0..100.0 => trimmed(percent.min(99.9), 1) + "%",
        percent => grouped(percent) + "%",
    })
}

/// A difference as a percentage: `+20%`, `−5%`, `0%`.
pub fn signed_percent(share: f64) -> String {
    with_plus(share, percent)
}

/// Seconds in the two largest units that they fill: `45 s`, `2 h 5 min`, `3 d`.
pub fn duration(seconds: f64) -> String {
    signed(seconds, |size| {
        let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "min"), (1.0, "s")];
        for pair in units.windows(2) {
            let [(large, large_name), (small, small_name)] = [pair[0], pair[1]];
            let rounded = (size / small).round() * small;
            if rounded >= large {
                let whole = format!("{} {large_name}", grouped((rounded / large).floor()));
                return match rounded % large / small {
                    0.0 => whole,
                    rest => format!("{whole} {rest} {small_name}"),
                };
            }
        }
        trimmed(size, usize::from(size < 10.0)) + " s"
    })
}

/// A number with its noun: "1 step", "1,200 steps".
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    fn write(number: u64, noun: &str) -> String {
        let plural = if number == 1 { "" } else { "s" };
        format!("{} {noun}{plural}", count(number as f64))
    }
    write(number.try_into().unwrap_or_default(), noun)
}

/// A part of a whole with its noun: "3 of 1,200 runs".
pub fn part_of(part: u32, whole: u32, noun: &str) -> String {
    format!("{} of {}", count(part.into()), counted(whole, noun))
}

/// Items as a sentence lists them: "a", "a and b", "a, b and c".
pub fn listed(items: &[&str]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
