//! What a shell command does, going by the programs that it names.

use super::effect::{CallRole, Effect};
use crate::text::{NameParts, WordSet, hash_word, head};

static READS: WordSet<128> = WordSet::new(
    "cd ls cat head tail grep rg find wc pwd echo printf nl sed awk sort uniq diff stat file tree \
     which du df ps date sleep true : status log show blame get describe list view",
);
static CHANGES: WordSet<128> = WordSet::new(
    "rm mv cp mkdir rmdir touch chmod chown ln tee patch apply_patch add commit checkout reset \
     restore stash apply merge rebase revert install uninstall delete",
);
/// Programs whose second word says what they do.
static SUITES: WordSet<32> =
    WordSet::new("git npm pnpm yarn pip pip3 cargo apt apt-get docker kubectl sudo");

/// Only so much of a line, and so many lines, are read.
const MAX_LINE_BYTES: usize = 400;
const MAX_LINES: usize = 16;

pub(super) fn classify(command: &str) -> (Effect, CallRole) {
    if is_idle(command.trim_ascii()) {
        return (Effect::ReadOnly, CallRole::Idle);
    }
    let (mut script, mut lines) = (
        ScriptEffects::default(),
        command.lines().map(str::trim_ascii),
    );
    for _ in 0..MAX_LINES {
        let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
            break;
        };
        if script.read(head(line, MAX_LINE_BYTES)).is_some() {
            // The lines within a quotation are data.
            break;
        }
        if let Some(delimiter) = here_document(line) {
            lines.find(|line| *line == delimiter);
        }
    }
    let effect = script.strongest.unwrap_or(Effect::ReadOnly);
    let role = match effect {
        Effect::Change if script.runs_after_change => CallRole::Trial,
        Effect::Change if overwritten_file(command).is_some() => CallRole::Overwrite,
        _ if script.programs == 1 && command.trim_ascii().starts_with("sleep ") => CallRole::Wait,
        _ => CallRole::Other,
    };
    (effect, role)
}

/// The file that a command's first line writes its output over, as in `cat > notes.md`.
pub(super) fn overwritten_file(command: &str) -> Option<&str> {
    let (_, target) = head(command, MAX_LINE_BYTES)
        .lines()
        .next()?
        .split_once('>')?;
    let file = target.split_ascii_whitespace().next()?;
    (writes_file(target) && !file.starts_with('>')).then_some(file)
}

/// What an HTTP request does. Many services take a question by POST too.
pub(super) fn by_method(method: &str, url: &str) -> Option<Effect> {
    static QUESTIONS: WordSet<32> = WordSet::new("search query graphql status rpc localhost 127");
    match &*method.to_ascii_uppercase() {
        "GET" | "HEAD" => Some(Effect::ReadOnly),
        "PUT" | "PATCH" | "DELETE" => Some(Effect::Change),
        "POST" if !NameParts::of(url).mentions(&QUESTIONS) => Some(Effect::Outward),
        _ => None,
    }
}

/// What the programs so far do.
#[derive(Default)]
struct ScriptEffects {
    strongest: Option<Effect>,
    programs: u32,
    runs_after_change: bool,
}

impl ScriptEffects {
    /// Reads one line, and returns the quote that it leaves open.
    fn read(&mut self, line: &str) -> Option<u8> {
        let (mut quote, mut start, mut writes) = (None, 0, false);
        for (at, byte) in line.bytes().chain([b';']).enumerate() {
            match (quote, byte) {
                (Some(open), _) if at < line.len() => quote = quote.filter(|_| open != byte),
                (_, b'"' | b'\'') => quote = Some(byte),
                (_, b'>') => writes |= writes_file(&line[at..]),
                (_, b';' | b'|' | b'&') if !line[..at].ends_with('>') => {
                    let effect = program(&line[start..at]);
                    self.runs_after_change |=
                        effect == Effect::Unknown && self.strongest == Some(Effect::Change);
                    self.strongest = self
                        .strongest
                        .max(Some(effect))
                        .max(writes.then_some(Effect::Change));
                    self.programs += 1;
                    start = at + 1;
                }
                _ => {}
            }
        }
        quote
    }
}

/// The word that ends the here-document that this line starts.
fn here_document(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("<<")?;
    let mut words = rest.split([' ', '-', '"', '\'', '>', '|', ';']);
    words
        .find(|word| !word.is_empty())
        .filter(|word| !word.starts_with('<'))
}

fn is_idle(command: &str) -> bool {
    matches!(
        command.split(' ').next(),
        Some("echo" | "printf" | "true" | ":")
    ) && !command.contains(['$', '`', '>', '|', '&', ';', '*', '\n'])
}

fn writes_file(redirection: &str) -> bool {
    let target = redirection.trim_start_matches(['>', ' ']);
    !target.starts_with('&') && !target.starts_with("/dev/")
}

fn program(command: &str) -> Effect {
    let mut words = command
        .split_ascii_whitespace()
        .skip_while(|word| word.contains(['=', '\\']) || SUITES.has(hash_word(word.as_bytes())));
    let Some(name) = words.next() else {
        return Effect::ReadOnly;
    };
    let mut has = |wanted: &[&str]| words.any(|word| wanted.contains(&word));
    match name {
        "sed" | "perl" if has(&["-i", "-pi", "-i.bak"]) => Effect::Change,
        "find" if has(&["-delete", "-exec"]) => Effect::Unknown,
        "gh" if has(&["create", "comment"]) => Effect::Outward,
        "curl" => {
            let method = words
                .skip_while(|word| !matches!(*word, "-X" | "--request"))
                .nth(1);
            method
                .and_then(|method| by_method(method, command))
                .unwrap_or(Effect::Unknown)
        }
        "mail" | "sendmail" | "push" | "publish" => Effect::Outward,
        _ if CHANGES.has(hash_word(name.as_bytes())) => Effect::Change,
        _ if READS.has(hash_word(name.as_bytes())) => Effect::ReadOnly,
        _ => Effect::Unknown,
    }
}
