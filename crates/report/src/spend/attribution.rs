//! Shares each step's cost among the things in its prompt.
//!
//! A prompt is the one before plus what came in between. Usage gives the growth, and the size of
//! their text shares it among the new items. Each pays to be written once, and to be read at every
//! later step until it leaves the context.

use std::{collections::BTreeMap, ops::Range};

use loopmeter_core::Dollars;
use loopmeter_cost::Cost;
use loopmeter_import::RunInfo;

use super::{
    ContextItem, Origin,
    context::{Context, LatestStep},
    origin::add_parts,
};
use crate::{Bill, Run, StepRecord};

/// A run's later tools are counted together, which bounds the work for each step.
const MAX_TOOLS: usize = 100;
/// A prompt below this share of the one before follows a compaction, marked or not.
const COMPACTED_SHARE: f64 = 0.5;

/// How one step's prompt follows from the one before it in its context.
#[derive(Clone, Debug)]
pub(super) struct PromptChange {
    /// The number of the context, from 0 in order of first use.
    pub context: usize,
    pub tokens: f64,
    pub opening: f64,
    /// The share of the earlier history that it still holds.
    pub kept: f64,
    pub is_compacted: bool,
    /// The items that it is the first to send.
    pub items: Range<usize>,
}

/// A step that has a prompt, as those who reprice it see it.
#[derive(Clone, Copy)]
pub(super) struct Sent<'a> {
    pub index: usize,
    pub step: &'a StepRecord,
    pub usd: Dollars,
    pub prompt: &'a PromptChange,
    /// The items that it is the first to send.
    pub items: &'a [ContextItem],
}

impl Sent<'_> {
    /// The tokens of each new tool result.
    pub fn results(&self) -> impl Iterator<Item = f64> {
        let results = self
            .items
            .iter()
            .filter(|item| item.origin() == Origin::ToolResults);
        results.map(|item| item.tokens)
    }
}

/// Some state for each context, made when its first prompt comes.
#[derive(Default)]
pub(super) struct ByContext<T>(pub Vec<T>);

impl<T: Default> ByContext<T> {
    pub fn of(&mut self, context: usize) -> &mut T {
        if context >= self.0.len() {
            self.0.resize_with(context + 1, T::default);
        }
        &mut self.0[context]
    }
}

/// One step's context and cost, as lists of parts for [`Origin::sums`].
pub struct StepParts<'a> {
    /// The step's index.
    pub index: usize,
    /// The tokens in its prompt.
    pub tokens: &'a [f64],
    /// Its dollars.
    pub usd: &'a [f64],
}

/// A run's bill, shared among what filled its contexts.
#[derive(Clone, Debug, Default)]
pub struct Attribution {
    /// Everything that entered a context, in order.
    pub items: Vec<ContextItem>,
    /// The dollars of each origin, and then of each of `tools`.
    pub(super) usd: Vec<f64>,
    pub(super) tools: Vec<String>,
    /// One for each step; `None` where the step is not one request with a known prompt.
    pub(super) prompts: Vec<Option<PromptChange>>,
}

/// How much of an [`Attribution`] to keep. All but its sums grow with the run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kept {
    Sums,
    Items,
    Prompts,
}

impl Attribution {
    /// Shows each step's parts to `visit`.
    pub fn visiting(run: &Run, bill: &Bill, visit: &mut dyn FnMut(StepParts)) {
        let mut attributor = Attributor::new(&run.info, Kept::Sums, 0);
        for (index, (step, cost)) in run.steps.iter().zip(&bill.costs).enumerate() {
            let prompt = attributor.add(step, cost);
            visit(StepParts {
                index,
                tokens: prompt.map_or(&[], |prompt| &attributor.contexts[prompt.context].tokens),
                usd: &attributor.step_usd,
            });
        }
    }

    /// Each tool's name, and what its results cost.
    pub fn by_tool(&self) -> impl Iterator<Item = (&str, f64)> {
        let usd = self.usd.iter().skip(Origin::ALL.len()).copied();
        self.tools.iter().map(String::as_str).zip(usd)
    }

    /// The steps, from 1, whose context had just been summarised or cleared.
    pub fn compactions(&self) -> impl Iterator<Item = u32> {
        let steps = (1..).zip(&self.prompts);
        steps.filter_map(|(step, prompt)| prompt.as_ref()?.is_compacted.then_some(step))
    }

    /// The items that cost most, or that were sent most where there are no prices.
    pub fn dearest(&self, most: usize) -> Vec<ContextItem> {
        let rank = |item: &ContextItem| (item.usd, item.tokens * f64::from(item.sent));
        let mut dearest: Vec<ContextItem> = Vec::new();
        for item in &self.items {
            let place = dearest.partition_point(|other| rank(other) >= rank(item));
            if place < most {
                dearest.insert(place, *item);
                dearest.truncate(most);
            }
        }
        dearest
    }
}

/// Attributes a run a step at a time.
pub(super) struct Attributor<'a> {
    info: &'a RunInfo,
    kept: Kept,
    steps: usize,
    pub attribution: Attribution,
    /// The latest step's dollars, as a list of parts.
    pub step_usd: Vec<f64>,
    contexts: Vec<Context>,
    main_context: Option<usize>,
    context_of_agent: BTreeMap<String, usize>,
}

impl<'a> Attributor<'a> {
    pub fn new(info: &'a RunInfo, kept: Kept, steps: usize) -> Self {
        let mut attribution = Attribution::default();
        if kept >= Kept::Items {
            // Most steps bring a reply and a result.
            attribution.items.reserve(2 * steps);
        }
        Self {
            info,
            kept,
            steps: 0,
            attribution,
            step_usd: Vec::new(),
            contexts: Vec::new(),
            main_context: None,
            context_of_agent: BTreeMap::new(),
        }
    }

    /// Adds the next step. It has no prompt unless it is one request of a known size.
    pub fn add(&mut self, step: &StepRecord, cost: &Cost) -> Option<PromptChange> {
        if self.kept < Kept::Items {
            self.attribution.items.clear();
        }
        self.step_usd.clear();
        self.step_usd.resize(Origin::ALL.len(), 0.0);
        let size = step.own_usage().input.unwrap_or(0) as f64;
        let prompt = if size == 0.0 || self.info.is_usage_export {
            self.step_usd[Origin::Unattributed as usize] = cost.prompt();
            None
        } else {
            let number = self.context_of(step);
            let context = &mut self.contexts[number];
            let prompt =
                (self.attribution).advance(self.info, step, self.steps, size, number, context);
            (self.attribution).charge(step, cost, &prompt, context, &mut self.step_usd);
            context
                .latest
                .get_or_insert_default()
                .set(self.steps, size, step);
            Some(prompt)
        };
        self.step_usd[Origin::Output as usize] = cost.output;
        self.step_usd[Origin::Fees as usize] = cost.searches;
        self.step_usd[Origin::Unattributed as usize] += cost.unsplit;
        add_parts(&mut self.attribution.usd, &self.step_usd);
        if self.kept >= Kept::Prompts {
            self.attribution.prompts.push(prompt.clone());
        }
        self.steps += 1;
        prompt
    }

    fn context_of(&mut self, step: &StepRecord) -> usize {
        let next = self.contexts.len();
        let number = match step.context() {
            None => *self.main_context.get_or_insert(next),
            Some(agent) if let Some(&number) = self.context_of_agent.get(agent) => number,
            Some(agent) => *self
                .context_of_agent
                .entry(agent.to_owned())
                .or_insert(next),
        };
        if number == next {
            self.contexts.push(Context::new(self.kept >= Kept::Items));
        }
        number
    }

    pub fn finish(mut self) -> Attribution {
        for context in &mut self.contexts {
            context.settle(&mut self.attribution.items);
        }
        if self.kept < Kept::Items {
            self.attribution.items.clear();
        }
        self.attribution
    }
}

impl Attribution {
    /// Drops from a context what this step's prompt no longer holds, and lists what is new in it.
    fn advance(
        &mut self,
        info: &RunInfo,
        step: &StepRecord,
        index: usize,
        size: f64,
        number: usize,
        context: &mut Context,
    ) -> PromptChange {
        let first = self.items.len();
        let room = (size - context.opening()).max(0.0);
        let (mut kept, mut is_compacted) = (1.0, false);
        match &context.latest {
            None => self.add(Origin::OpeningPrompt as usize, index, 0, size),
            Some(before)
                if size < before.prompt * COMPACTED_SHARE
                    || size < before.prompt && step.size.compacted =>
            {
                (kept, is_compacted) = (0.0, true);
                self.add(Origin::Summaries as usize, index, 0, room);
            }
            Some(previous) => {
                let before = previous.prompt;
                let text = self.add_by_text(info, previous, step, index, size - before);
                // A prompt that did not grow took in the new text by dropping some of the old.
                let mut added = size - before;
                if added <= 0.0 {
                    added = text.min(room / 2.0);
                    kept = ((room - added) / (before - context.opening()).max(1e-9)).min(1.0);
                }
                for item in &mut self.items[first..] {
                    item.tokens *= added / text;
                }
            }
        }
        if kept < 1.0 {
            context.shrink(kept, size, &mut self.items);
        }
        PromptChange {
            context: number,
            tokens: size,
            opening: context.latest.as_ref().map_or(size, |_| context.opening()),
            kept,
            is_compacted,
            items: first..self.items.len(),
        }
    }

    /// Lists what came between two steps at the size of its text, and returns the sum, which is above 0.
    fn add_by_text(
        &mut self,
        info: &RunInfo,
        before: &LatestStep,
        step: &StepRecord,
        index: usize,
        growth: f64,
    ) -> f64 {
        let (first, heard) = (self.items.len(), step.size);
        for (call, (tool, tokens)) in before
            .results
            .iter()
            .enumerate()
            .filter(|(_, (_, size))| *size > 0)
        {
            let part = self.tool_part(tool);
            self.add(part, before.index, call, (*tokens).into());
        }
        let by_harness = f64::from(heard.harness) + f64::from(heard.instructions);
        self.add(Origin::Harness as usize, index, 0, by_harness);
        self.add(Origin::People as usize, index, 0, heard.people.into());
        // Reasoning that the trace does not show can be sent back too. It explains what text does not.
        let others: f64 = self.items[first..].iter().map(|item| item.tokens).sum();
        let reply = before.reply.max(before.output.min(growth - others));
        self.add(Origin::Replies as usize, before.index, 0, reply);
        let lacks_text = others == 0.0 && (info.content_missing || reply == 0.0);
        let unexplained = f64::from(lacks_text) * (growth - reply).max(1.0);
        self.add(Origin::Unattributed as usize, index, 0, unexplained);
        others + reply + unexplained
    }

    fn add(&mut self, part: usize, index: usize, call: usize, tokens: f64) {
        if tokens > 0.0 {
            self.items.push(ContextItem {
                step: index as u32 + 1,
                tokens,
                sent: 1,
                usd: 0.0,
                part: part as u16,
                call: call as u32,
            });
        }
    }

    fn tool_part(&mut self, tool: &str) -> usize {
        let known = self.tools.iter().position(|known| known == tool);
        if known.is_none() && self.tools.len() == MAX_TOOLS {
            return Origin::ToolResults as usize;
        }
        self.tools.extend(known.is_none().then(|| tool.to_owned()));
        Origin::ALL.len() + known.unwrap_or(self.tools.len() - 1)
    }

    /// New tokens are the first to miss the cache. The older ones share the rest of the cost evenly.
    fn charge(
        &mut self,
        step: &StepRecord,
        cost: &Cost,
        prompt: &PromptChange,
        context: &mut Context,
        usd: &mut Vec<f64>,
    ) {
        let usage = step.usage();
        let read = usage.cache_read.unwrap_or(0) as f64;
        let unread = (usage.input.unwrap_or(0) as f64 - read).max(0.0);
        let share = |part: f64, whole: f64| {
            if whole > 0.0 {
                (part / whole).min(1.0)
            } else {
                0.0
            }
        };
        let items = &self.items[prompt.items.clone()];
        let new: f64 = items.iter().map(|item| item.tokens).sum();
        let old: f64 = context.tokens.iter().sum();
        let new_usd = if old > 0.0 {
            (cost.input + cost.cache_write) * share(new, unread)
                + cost.cache_read * share((new - unread).max(0.0), read)
        } else {
            cost.prompt()
        };
        let per_token = (cost.prompt() - new_usd).max(0.0) / old.max(1e-9);
        context.charge(per_token, &mut self.items);
        usd.resize(Origin::ALL.len() + self.tools.len(), 0.0);
        for (usd, tokens) in usd.iter_mut().zip(&context.tokens) {
            *usd = tokens * per_token;
        }
        for index in prompt.items.clone() {
            let item = &mut self.items[index];
            item.usd = new_usd * share(item.tokens, new);
            usd[usize::from(item.part)] += item.usd;
            context.hold(index, item);
        }
    }
}
