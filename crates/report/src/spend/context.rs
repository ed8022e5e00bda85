//! One agent's context: the items that it holds, and what each has paid to be sent.
//!
//! A step charges every item at once, by adding to one running price per token. An item's cost is
//! settled from that price when it leaves, so a step takes the same time however much is held.

use super::{ContextItem, Origin};
use crate::StepRecord;

const OPENING: usize = Origin::OpeningPrompt as usize;
/// Below this scale the running price would lose precision, so it starts afresh.
const MIN_SCALE: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Context {
    /// The tokens held, by part.
    pub tokens: Vec<f64>,
    pub latest: Option<LatestStep>,
    /// Whether each item's own cost is followed.
    follows_items: bool,
    opening_item: Option<usize>,
    history: Vec<Held>,
    /// The tokens that one unit of history now stands for. Dropping history lowers it.
    scale: f64,
    /// The dollars charged so far for one unit.
    paid: f64,
    /// How many steps have sent it.
    sent: u32,
}

/// The latest step that sent a context, whose reply and results the next one adds.
#[derive(Default)]
pub(super) struct LatestStep {
    pub index: usize,
    /// The tokens of its prompt, of the text of its reply, and of all its output.
    pub prompt: f64,
    pub reply: f64,
    pub output: f64,
    /// Each call's tool, and the tokens of its result.
    pub results: Vec<(String, u32)>,
}

impl LatestStep {
    pub fn set(&mut self, index: usize, prompt: f64, step: &StepRecord) {
        (self.index, self.prompt, self.reply) = (index, prompt, step.size.reply.into());
        self.output = step.own_usage().output.unwrap_or(0) as f64;
        let calls = step.fingerprint.calls();
        self.results.resize_with(calls.len(), Default::default);
        for (result, (call, &tokens)) in self
            .results
            .iter_mut()
            .zip(calls.iter().zip(&step.result_tokens))
        {
            call.tool().clone_into(&mut result.0);
            result.1 = tokens;
        }
    }
}

/// An item in the history, with the context's readings when it was last settled.
struct Held {
    item: u32,
    units: f64,
    paid: f64,
    sent: u32,
}

impl Context {
    pub fn new(follows_items: bool) -> Self {
        Self {
            follows_items,
            tokens: vec![0.0; Origin::ALL.len()],
            scale: 1.0,
            ..Self::default()
        }
    }

    pub fn opening(&self) -> f64 {
        self.tokens[OPENING]
    }

    /// Keeps this share of the history, and at most so many tokens of the opening prompt.
    pub fn shrink(&mut self, share: f64, max_opening: f64, items: &mut [ContextItem]) {
        let opening = self.opening().min(max_opening);
        self.tokens.iter_mut().for_each(|tokens| *tokens *= share);
        self.tokens[OPENING] = opening;
        self.scale *= share;
        if self.scale < MIN_SCALE {
            self.settle(items);
            // What is left of an item is dropped once it is far less than a token.
            self.history.retain(|held| held.units > 1e-9);
        }
    }

    /// Charges everything held for one more step.
    pub fn charge(&mut self, per_token: f64, items: &mut [ContextItem]) {
        self.paid += per_token * self.scale;
        self.sent += 1;
        if let Some(opening) = self.opening_item {
            items[opening].usd += per_token * self.opening();
            items[opening].sent += 1;
        }
    }

    /// Takes an item that has paid for its first sending.
    pub fn hold(&mut self, index: usize, item: &ContextItem) {
        let part = usize::from(item.part);
        self.tokens.resize(self.tokens.len().max(part + 1), 0.0);
        self.tokens[part] += item.tokens;
        if !self.follows_items {
            return;
        }
        if part == OPENING {
            self.opening_item = Some(index);
        } else {
            self.history.push(Held {
                item: index as u32,
                units: item.tokens / self.scale,
                paid: self.paid,
                sent: self.sent,
            });
        }
    }

    /// Brings each item's cost up to date.
    pub fn settle(&mut self, items: &mut [ContextItem]) {
        for held in &mut self.history {
            items[held.item as usize].usd += held.units * (self.paid - held.paid);
            items[held.item as usize].sent += self.sent - held.sent;
            (held.units, held.paid, held.sent) = (held.units * self.scale, 0.0, self.sent);
        }
        (self.scale, self.paid) = (1.0, 0.0);
    }
}
