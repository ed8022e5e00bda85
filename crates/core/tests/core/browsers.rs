//! Agents that work a browser or a desktop, where each result is a whole screen.

use loopmeter_core::{Code, Step};

use crate::script::*;

fn screen(page: &str, n: usize) -> String {
    format!(
        "URL: https://shop.example/{page}\n{}\nCurrent step: {}/60\nCurrent date and time: 2026-03-04 10:{n:02}",
        prose(page, 200),
        n + 1
    )
}

fn click(index: usize, result: String) -> Step {
    call("click_element", format!(r#"{{"index": {index}}}"#), result)
}

#[test]
fn a_button_that_does_nothing() {
    stops(
        &rounds(20, |n| [click(14, screen("basket", n))]),
        Code::ToolRetry,
        3..=9,
    );
}

#[test]
fn a_clock_on_the_screen() {
    let clocks: [fn(usize) -> String; 3] = [
        |n| format!("Wed 4 Mar 10:{n:02} AM"),
        |n| format!("Last updated {} minutes ago", n + 2),
        |n| format!("Time: 10:{n:02}"),
    ];
    for clock in clocks {
        let page = |n| format!("{}\n{}", prose("desktop", 120), clock(n));
        stops(&rounds(20, |n| [click(3, page(n))]), Code::ToolRetry, 3..=9);
    }
}

#[test]
fn scrolling_up_and_down() {
    let scroll = |way: &str, n| {
        call(
            "scroll",
            format!(r#"{{"direction": "{way}"}}"#),
            screen(way, n),
        )
    };
    stops(
        &rounds(15, |n| [scroll("down", n * 2), scroll("up", n * 2 + 1)]),
        Code::Oscillation,
        5..=12,
    );
}

#[test]
fn each_search_result_is_opened_in_turn() {
    goes_on(&rounds(25, |n| {
        [
            click(n, screen(&word(n), n)),
            call("go_back", "{}", screen("results", n)),
        ]
    }));
}

#[test]
fn each_order_is_reached_through_the_same_menus() {
    let order = |n: usize| {
        [
            click(1, screen("home", n)),
            click(2, screen("orders", n)),
            click(n + 9, screen(&word(n), n)),
            call("go_back", "{}", screen("orders", n)),
        ]
    };
    goes_on(&rounds(15, order));
}

#[test]
fn a_form_is_filled_while_the_page_stays_the_same() {
    let field = |n: usize| {
        call(
            "input_text",
            format!(r#"{{"index": {n}, "text": "{}"}}"#, word(n)),
            screen("form", n),
        )
    };
    passes(&rounds(15, |n| [field(n)]));
}

#[test]
fn a_calendar_is_paged_to_a_later_month() {
    passes(&rounds(14, |n| {
        [click(
            5,
            format!("{}\nMonth {} of 2026", prose("calendar", 90), n + 1),
        )]
    }));
}

#[test]
fn departures_are_paged_and_differ_only_in_their_times() {
    let board = |n: usize| {
        (0..6)
            .map(|row| format!("Ferry to Tarnby, departs {:02}:{row}5\n", n + 6))
            .collect::<String>()
    };
    passes(&rounds(12, |n| [call("next_page", "{}", board(n))]));
}

/// A long accessibility tree in which only the first `ticked` rows differ.
fn tree(ticked: usize) -> String {
    let row = |row| {
        let state = if row < ticked { " [checked]" } else { "" };
        format!("- checkbox '{}'{state} [ref=e{row}]\n", word(row))
    };
    prose("menu", 200) + &(0..40).map(row).collect::<String>()
}

#[test]
fn boxes_are_ticked_in_a_tree_that_barely_changes() {
    passes(&rounds(25, |n| [click(n, tree(n + 1))]));
    has_room(&rounds(25, |n| {
        [
            click(n, "Clicked the element".into()),
            call("browser_snapshot", "{}", tree(n + 1)),
        ]
    }));
}

#[test]
fn one_value_is_chosen_in_every_row() {
    let choose = |n: usize| format!(r#"{{"ref": "e{n}", "value": "Approved"}}"#);
    passes(&rounds(25, |n| {
        [call("browser_select_option", choose(n), tree(n + 1))]
    }));
}

#[test]
fn each_page_is_scrolled_to_its_end_and_once_more() {
    let scroll = |page: String, n| call("scroll", r#"{"direction": "down"}"#, screen(&page, n));
    has_room(&rounds(12, |n| {
        [
            click(n, screen(&word(n), n)),
            scroll(word(n + 40), n),
            scroll(word(n + 40), n),
            call("go_back", "{}", screen("results", n)),
        ]
    }));
}

#[test]
fn records_are_typed_in_through_the_same_screens() {
    let record = |n: usize| {
        let text = serde_json::json!({"element": "Notes", "text": prose(n, 12)});
        [
            click(1, screen("contacts", n)),
            click(2, screen("new-contact", n)),
            call("browser_type", text.to_string(), screen("new-contact", n)),
            click(3, screen(&word(n), n)),
        ]
    };
    has_room(&rounds(15, record));
}

#[test]
fn references_that_are_made_afresh_for_each_snapshot() {
    let page = |n| {
        format!(
            "- link \"Help\" [ref=e{}]\n{}",
            9 * n + 3,
            prose("help", 80)
        )
    };
    stops(&rounds(20, |n| [click(3, page(n))]), Code::ToolRetry, 3..=9);
}
