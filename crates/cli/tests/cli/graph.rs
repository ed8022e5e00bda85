//! `loopmeter graph`.

use crate::loopmeter;

const RING: &str = "graph TD;\n\tagent -.-> tools;\n\ttools --> agent;\n";

#[test]
fn fails_a_build_on_a_cycle_until_it_is_bounded() {
    let open = loopmeter(&["graph"], RING);
    assert_eq!(open.status, 1);
    assert!(
        open.stdout.contains("agent → tools → agent can go round"),
        "{}",
        open.stdout
    );
    let bounded = loopmeter(
        &["graph", "-", "--bounded", "tools -> agent", "--json"],
        RING,
    );
    assert_eq!(bounded.status, 0);
    assert_eq!(
        bounded.json_lines()[0]["bounded"]["items"][0],
        "agent → tools → agent"
    );
}

#[test]
fn names_the_file_and_line_that_it_cannot_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("agents.txt");
    std::fs::write(&path, "a -> b\nand then back again\n").unwrap();
    let outcome = loopmeter(&["graph", path.to_str().unwrap()], "");
    assert_eq!(outcome.status, 2);
    assert!(
        outcome.stderr.contains("agents.txt: line 2"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let outcome = loopmeter(&["graph"], "'a\u{1b}c' -> 'a\u{1b}c'");
    assert!(outcome.stdout.contains(r"a\u{1b}c"), "{}", outcome.stdout);
}
