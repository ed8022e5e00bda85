//! Works out what a call does from its tool's name. A shell's command is read in `shell.rs`.

use super::{
    arguments::Arguments,
    effect::{CallRole, Effect},
    request::is_waiting,
    shell,
};
use crate::text::{NameParts, WordSet, hash_word};

static READS: WordSet<128> = WordSet::new(
    "get read list search find view show fetch query lookup look describe check status grep glob \
     inspect open goto scroll browse retrieve extract count poll peek ls cat snapshot screenshot \
     can is has",
);
static CHANGES: WordSet<128> = WordSet::new(
    "write edit multiedit update set remove create add insert replace patch apply save move rename \
     copy append modify put make mkdir undo install fill type input select commit cancel mark upsert",
);
static DESTROYS: WordSet<32> =
    WordSet::new("delete drop destroy purge wipe erase truncate terminate");
static OUTWARD: WordSet = WordSet::new(
    "send post pay charge refund book purchase buy notify tweet invite wire transfer reply forward \
     broadcast",
);
static RELEASES: WordSet<16> = WordSet::new("deploy publish push upload release");
/// Verbs that are outward when they make one of the [`RECORDS`].
static MAKES: WordSet<32> = WordSet::new("create add place submit issue schedule file make open");
static RECORDS: WordSet = WordSet::new(
    "ticket issue order comment payment invoice charge refund booking reservation event meeting \
     appointment transaction transfer payout incident pull pr shipment message",
);
/// What is sent to a running program, and not to the world.
static INPUTS: WordSet<32> = WordSet::new("keys key input command request signal query stdin");
static SHELLS: WordSet<32> =
    WordSet::new("bash shell sh terminal exec execute run command cmd powershell");
static PLANS: WordSet<32> =
    WordSet::new("todo todos todowrite plan think thinking sequentialthinking reflect scratchpad");

/// A tool's name without the MCP server's.
fn own_name(tool: &str) -> NameParts {
    let server_end = tool.as_bytes().windows(2).rposition(|pair| pair == b"__");
    NameParts::of(&tool[server_end.map_or(0, |at| at + 2)..])
}

/// Whether a tool's name says that it runs shell commands.
pub fn is_shell(tool: &str) -> bool {
    own_name(tool).mentions(&SHELLS)
}

/// Whether a tool's name says that it deletes or destroys something.
pub fn is_destructive(tool: &str) -> bool {
    NameParts::of(tool).mentions(&DESTROYS) && by_name(&own_name(tool)).0 != Effect::ReadOnly
}

/// Whether a tool sends out whatever has changed, as `deploy` and `git push` do.
pub(super) fn ships_changes(tool: &str) -> bool {
    is_shell(tool) || NameParts::of(tool).mentions(&RELEASES)
}

pub(super) fn classify(tool: &str, arguments: &Arguments) -> (Effect, CallRole) {
    let name = own_name(tool);
    if name.mentions(&SHELLS)
        && let Some(command) = arguments.text(&["command", "cmd", ""])
    {
        return shell::classify(command);
    }
    if let Some(url) = arguments.text(&["url", "path", "endpoint"])
        && let Some(effect) = arguments
            .text(&["method"])
            .and_then(|method| shell::by_method(method, url))
    {
        return (effect, CallRole::Other);
    }
    // One tool may offer many actions, as an editor does with `view` and `insert`.
    let action = arguments.text(&["command", "action", "operation", "tool_name"]);
    let by_action = action
        .filter(|action| action.len() < 40 && !action.contains(' '))
        .map(|action| by_name(&NameParts::of(action)));
    by_action
        .filter(|&(effect, _)| effect != Effect::Unknown)
        .unwrap_or_else(|| by_name(&name))
}

fn by_name(name: &NameParts) -> (Effect, CallRole) {
    static OVERWRITES: WordSet<16> = WordSet::new("write create save overwrite");
    static DELEGATES: WordSet<16> = WordSet::new("task agent subagent spawn");
    // A subscription's plan is a record like any other, so a planning tool has a short name.
    if name.mentions(&PLANS) && name.len() <= 2 && !name.mentions(&READS) {
        return (Effect::ReadOnly, CallRole::Plan);
    }
    let by_verb = |verb| match verb {
        _ if is_waiting(verb) => Some((Effect::ReadOnly, CallRole::Wait)),
        _ if MAKES.has(verb) && name.iter().any(|&part| part != verb && RECORDS.has(part)) => {
            Some((Effect::Outward, CallRole::Other))
        }
        _ if READS.has(verb) => Some((Effect::ReadOnly, CallRole::Other)),
        // Writing to a running program's input is also how it is polled.
        _ if name.contains(&hash_word(b"stdin")) => None,
        _ if OVERWRITES.has(verb) => Some((Effect::Change, CallRole::Overwrite)),
        _ if CHANGES.has(verb) || DESTROYS.has(verb) => Some((Effect::Change, CallRole::Other)),
        _ => None,
    };
    // These are nouns as often as verbs, so `refund_status` is tried as a read first.
    name.iter().copied().find_map(by_verb).unwrap_or_else(|| {
        if name.mentions(&RELEASES) || name.mentions(&OUTWARD) && !name.mentions(&INPUTS) {
            (Effect::Outward, CallRole::Other)
        } else if name.mentions(&DELEGATES) {
            (Effect::Unknown, CallRole::Delegation)
        } else {
            (Effect::Unknown, CallRole::Other)
        }
    })
}

/// The agent that a call hands its work to, and whether the call can mean nothing else.
pub(super) fn handoff<'a>(
    tool: &'a str,
    parts: &NameParts,
    arguments: &'a Arguments,
) -> Option<(&'a str, bool)> {
    static PASSES: WordSet<32> =
        WordSet::new("transfer handoff hand handover delegate route escalate");
    static SENDS: WordSet<32> = WordSet::new("forward relay dispatch send publish emit ask");
    let verb = *parts.first()?;
    let passes = PASSES.has(verb);
    if !passes && !SENDS.has(verb) || arguments.text(&["amount"]).is_some() {
        return None;
    }
    let agent = arguments.text(&[
        "agent",
        "agent_name",
        "to_agent",
        "target_agent",
        "coworker",
    ]);
    let named = tool
        .split_once("_to_")
        .map(|(_, name)| name)
        .filter(|_| verb != hash_word(b"send"));
    let target = agent
        .or_else(|| arguments.text(&["to", "target", "recipient"]))
        .or(named)?;
    let is_name = target.len() <= 64
        && target.starts_with(char::is_alphabetic)
        && !target.contains(['@', '/']);
    is_name.then_some((target, passes || agent.is_some()))
}
