//! Long names, cut so that they can still be told apart.

/// Each name in at most `most` characters. One that is too long loses the start that it shares
/// with another, back to the start of a word where that fits, and then its middle.
pub fn short_names(names: &[&str], most: usize) -> Vec<String> {
    let mut sorted = names.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    let short = |name: &&str| {
        let letters: Vec<char> = name.chars().collect();
        if letters.len() <= most {
            return (*name).to_owned();
        }
        // The names that share most with it are beside it in order.
        let place = sorted.partition_point(|other| other < name);
        let neighbours = [place.wrapping_sub(1), place + 1].map(|place| sorted.get(place));
        let shared = neighbours.into_iter().flatten().map(|other| {
            let pairs = other.chars().zip(&letters);
            pairs.take_while(|(a, b)| a == *b).count()
        });
        cut(&letters, shared.max().unwrap_or(0), most.max(4))
    };
    names.iter().map(short).collect()
}

/// Keeps the letter at `differs_at`.
fn cut(letters: &[char], differs_at: usize, most: usize) -> String {
    let text = |range: std::ops::Range<usize>| String::from_iter(&letters[range]);
    let (length, room) = (letters.len(), most - 1);
    if length <= most {
        return text(0..length);
    }
    let head = room.div_ceil(2);
    if differs_at < head {
        return format!("{}…{}", text(0..head), text(length - (room - head)..length));
    }
    let earliest = differs_at.saturating_sub(room - 2).max(1);
    let word = (earliest..=differs_at).rfind(|&at| !letters[at - 1].is_alphanumeric());
    match word.unwrap_or(differs_at.saturating_sub(room / 2).max(1)) {
        start if start + room >= length => format!("…{}", text(length - room..length)),
        start => {
            let latest = start + room - 1;
            let end = (differs_at + 1..=latest).rfind(|&at| !letters[at].is_alphanumeric());
            format!("…{}…", text(start..end.unwrap_or(latest)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::short_names;

    #[test]
    fn the_part_that_differs_is_kept() {
        let names = [
            "customer_support_billing_agent_v2",
            "customer_support_refunds_agent_v2",
            "nightly-regression-run-0001",
            "nightly-regression-run-0002",
            "an_agent_like_no_other",
            "short",
        ];
        assert_eq!(
            short_names(&names, 12),
            [
                "…billing…",
                "…refunds…",
                "…on-run-0001",
                "…on-run-0002",
                "an_age…other",
                "short"
            ]
        );
    }

    #[test]
    fn two_names_stay_distinct_and_short_wherever_they_differ() {
        for (length, most) in (1..40).flat_map(|length| (4..20).map(move |most| (length, most))) {
            for at in 0..length {
                let name: String = "é_long_name-".chars().cycle().take(length).collect();
                let changed = name.chars().enumerate();
                let other = String::from_iter(changed.map(|(i, c)| if i == at { 'X' } else { c }));
                let short = short_names(&[&name, &other], most);
                assert_ne!(short[0], short[1], "{name} {other} {most}");
                assert!(short.iter().all(|name| name.chars().count() <= most));
            }
        }
    }
}
