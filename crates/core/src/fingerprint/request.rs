//! What a call asks for, in the loose terms in which one attempt is like another.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{
    arguments::{ArgumentValue, Arguments, is_request_id},
    content::CallWords,
    number::leading_number,
};
use crate::text::{NameParts, Sketch, Sketcher, WordBag, WordSet, for_each_word, hash, mix};

/// Words that say where in a listing or a file to look, and not what to look at.
static POSITIONS: WordSet<32> =
    WordSet::new("page offset cursor skip limit line lines range timeout attempt");
/// Words in the name of a tool, or of an argument, that searches.
static QUERIES: WordSet<16> = WordSet::new("query q search keywords question terms lookup");
static WAITS: WordSet<16> = WordSet::new("sleep wait pause delay");

/// What a call asks for. Request ids, the time of sending and the model's commentary are left out.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CallRequest {
    /// A hash of its words, without pages, offsets and other positions.
    pub subject: u64,
    /// A hash of its words, without values.
    pub wording: u64,
    /// All of its words, and how many they are.
    pub bag: WordBag,
    pub words: u32,
    /// A sample of the stems of its words.
    pub topic: Sketch,
    /// A hash of the arguments that are a word or two, such as a recipient.
    pub address: u64,
    /// Whether it searches for words.
    pub is_query: bool,
    /// Whether anything was left out.
    pub has_labels: bool,
}

/// How long a call asks to wait, in whatever unit it uses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delays {
    /// A wait that it will take in full.
    pub fixed: u32,
    /// A time limit, which only a job that is still running has used up.
    pub at_most: u32,
    /// The largest plain number among the arguments, which is what a waiting tool is given.
    pub given: u32,
}

/// A [`CallRequest`], with what else is learned from reading the words.
pub(super) struct RequestScan {
    pub request: CallRequest,
    /// A hash of each top-level argument, or zero where it is left out.
    pub arguments: SmallVec<[u64; 4]>,
    pub echoes: CallWords,
    pub delays: Delays,
}

impl RequestScan {
    pub fn of(tool: &NameParts, arguments: &Arguments) -> Self {
        let mut this = Self {
            request: CallRequest::default(),
            arguments: smallvec![0; arguments.members.len()],
            echoes: CallWords::NONE,
            delays: Delays::default(),
        };
        this.request.is_query = tool.mentions(&QUERIES);
        let is_command = arguments.text(&["command", "cmd"]).is_some();
        // A request id with no target beside it names what the call acts on, as in `approve(request_id)`.
        let is_label = |value: &ArgumentValue| {
            arguments.members.len() > 1
                && (is_request_id(&value.name_parts) || is_remark(&value.name, is_command))
        };
        let mut topic = Sketcher::new();
        for value in &arguments.values {
            if is_label(value) {
                this.request.has_labels = true;
            } else if !matches!(&*value.text, "" | "null" | "None") {
                this.add(value, &mut topic);
            }
        }
        this.request.topic = topic.finish();
        this
    }

    fn add(&mut self, value: &ArgumentValue, topic: &mut Sketcher) {
        const ADDRESS_WORDS: u32 = 5;
        let (text, request) = (value.text.trim_ascii().as_bytes(), &mut self.request);
        let name = &value.name_parts;
        let is_position = name.mentions(&POSITIONS) && text.len() < 64;
        request.is_query |= name.mentions(&QUERIES);
        let (mut subject, mut wording, mut words) = (0, 0, 0);
        // The words before a value say what it is. They may be the argument's name.
        let mut before = [0; 3];
        name.iter().for_each(|&part| {
            before = [part, before[0], before[1]];
            self.echoes.add(part);
        });
        for_each_word(text, |word| {
            self.echoes.add(word.hash);
            request.bag.add(word.hash);
            topic.add(word);
            words += 1;
            if !word.is_value {
                (subject, wording) = (mix(subject, word.hash), mix(wording, word.hash));
                before = [word.hash, before[0], before[1]];
                return;
            }
            if !POSITIONS.has(before[0]) {
                subject = mix(subject, word.hash);
            }
            let is_fraction = text[..word.start].ends_with(b".");
            let (amount, _) = leading_number(&text[word.start..word.end]);
            if !is_fraction {
                self.delays.note(amount, before, word.start == 0);
            }
            before = [0; 3];
        });
        let key = name.iter().copied().fold(0, mix);
        // Within one line spacing means nothing, but indentation has meaning in code.
        let spelled = match text.len() {
            ..200 if !text.contains(&b'\n') => {
                let pieces = text
                    .split(u8::is_ascii_whitespace)
                    .filter(|piece| !piece.is_empty());
                pieces.fold(0, |sum, piece| mix(sum, hash(piece)))
            }
            _ => hash(text),
        };
        let own = &mut self.arguments[value.argument];
        *own = mix(*own, mix(key, spelled));
        request.words += words;
        request.wording = request.wording.wrapping_add(wording);
        if !is_position {
            request.subject = request.subject.wrapping_add(mix(key, subject));
        }
        if words <= ADDRESS_WORDS {
            request.address = request.address.wrapping_add(mix(key, spelled));
        }
    }
}

impl Delays {
    fn note(&mut self, amount: u32, before: [u64; 3], stands_alone: bool) {
        static LIMITS: WordSet<16> = WordSet::new("timeout yield");
        for (delay, applies) in [
            (
                &mut self.fixed,
                before[..2].iter().any(|&word| is_waiting(word)),
            ),
            (
                &mut self.at_most,
                before.iter().any(|&word| LIMITS.has(word)),
            ),
            (&mut self.given, stands_alone),
        ] {
            *delay = (*delay).max(amount * u32::from(applies));
        }
    }
}

/// Whether the word with this hash asks to let time pass.
pub(super) fn is_waiting(word: u64) -> bool {
    WAITS.has(word)
}

/// Whether an argument says why or when a call is made, which is no part of the call.
fn is_remark(name: &str, is_command: bool) -> bool {
    matches!(
        name,
        "explanation"
            | "justification"
            | "reasoning"
            | "sent_at"
            | "requested_at"
            | "attempt"
            | "hop"
    ) || is_command && matches!(name, "description" | "thought")
}
