//! Shares a total out among steps, so that the shares add up to it exactly.

use loopmeter_core::{Step, Usage};

/// About how many bytes of text make a token.
const BYTES_A_TOKEN: u64 = 4;

/// Gives each step input by the size of its context, and output by the size of its reply.
/// Where every step has a count of its output, those stay.
pub fn apportion(total: Usage, steps: &mut [&mut Step]) {
    let (mut contexts, mut replies) = (Vec::new(), Vec::new());
    let mut context = 0;
    for step in steps.iter() {
        context += step
            .messages
            .iter()
            .map(|message| message.text.len() as u64)
            .sum::<u64>();
        let (mut reply, mut results) = (step.output.len() as u64, 0);
        for call in &step.calls {
            reply += (call.name.len() + call.arguments.len()) as u64;
            results += call.result.as_ref().map_or(0, String::len) as u64;
        }
        contexts.push(context + 1);
        replies.push(reply + step.reasoning.len() as u64 + 1);
        context += reply + results;
    }
    // What the text does not explain is a system prompt that was not logged, which every call sent.
    let sent = total.input.unwrap_or(0).saturating_mul(BYTES_A_TOKEN);
    let unlogged = contexts
        .iter()
        .fold(sent, |rest, &bytes| rest.saturating_sub(bytes));
    let each = unlogged / contexts.len().max(1) as u64;
    contexts.iter_mut().for_each(|context| *context += each);

    let output = |step: &Step| step.usage.and_then(|usage| usage.output);
    let has_outputs = steps.iter().all(|step| output(step).is_some());
    for (step, mut usage) in steps.iter_mut().zip(shares(total, &contexts, &replies)) {
        if has_outputs {
            usage.output = output(step);
        }
        step.usage = Some(usage);
    }
}

/// Splits input and output by two lists of weights.
pub fn shares(total: Usage, input_weights: &[u64], output_weights: &[u64]) -> Vec<Usage> {
    // Each part of input is split alone, so that no share's cache exceeds its input.
    let cached = total
        .cache_read
        .unwrap_or(0)
        .saturating_add(total.cache_write.unwrap_or(0));
    let [fresh, read, written] = [
        total.input.map(|input| input.saturating_sub(cached)),
        total.cache_read,
        total.cache_write,
    ]
    .map(|count| split(count, input_weights));
    let output = split(total.output, output_weights);
    let share = |at: usize| Usage {
        input: fresh[at].and(crate::dialect::sum(&[fresh[at], read[at], written[at]])),
        cache_read: read[at],
        cache_write: written[at],
        output: output[at],
        ..Usage::default()
    };
    (0..output.len()).map(share).collect()
}

fn split(count: Option<u64>, weights: &[u64]) -> Vec<Option<u64>> {
    let mut weight_left: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
    let mut left = count.unwrap_or(0);
    let share = |&weight: &u64| {
        let share = (u128::from(left) * u128::from(weight) / weight_left.max(1)) as u64;
        (left, weight_left) = (left - share, weight_left - u128::from(weight));
        count.and(Some(share))
    };
    weights.iter().map(share).collect()
}
