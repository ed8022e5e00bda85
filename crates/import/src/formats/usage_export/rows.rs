//! The columns of each console's exports.

use loopmeter_core::json::Json;
use loopmeter_core::{Billing, Item, Step, Summed, Timestamp, Usage};

use super::dates::WrittenDate;

/// Stands for the model of a charge that names none, which must not be priced as the default model.
const NO_MODEL: &str = "unnamed charges";

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    OpenAiUsage,
    OpenAiCost,
    AnthropicUsage,
    AnthropicCost,
    OpenRouter,
}

pub struct ExportRow {
    pub date: WrittenDate,
    pub step: Box<Step>,
}

impl Export {
    /// The export that has these columns.
    pub fn of(has: &dyn Fn(&str) -> bool) -> Option<Self> {
        let signs = [
            (Self::OpenAiUsage, "start_time_iso", "input_tokens"),
            (Self::OpenAiCost, "start_time_iso", "amount_value"),
            (
                Self::AnthropicUsage,
                "usage_date_utc",
                "usage_input_tokens_no_cache",
            ),
            (Self::AnthropicCost, "usage_date_utc", "cost_usd"),
            (Self::OpenRouter, "generation_id", "model_permaslug"),
        ];
        let found = signs
            .into_iter()
            .find(|(_, first, second)| has(first) && has(second));
        found.map(|(export, ..)| export)
    }

    pub fn format(self) -> &'static str {
        ["openai-console", "anthropic-console", "openrouter-activity"][self as usize / 2]
    }

    pub fn title(self) -> &'static str {
        ["OpenAI export", "Anthropic export", "OpenRouter export"][self as usize / 2]
    }

    pub fn is_cost(self) -> bool {
        matches!(self, Self::OpenAiCost | Self::AnthropicCost)
    }

    pub fn row(self, record: Json) -> Result<ExportRow, String> {
        let fields = Fields(record);
        let (model, usage, billing) = match self {
            Self::OpenAiUsage => fields.openai_usage()?,
            Self::OpenAiCost => fields.openai_cost()?,
            Self::AnthropicUsage => fields.anthropic_usage()?,
            Self::AnthropicCost => fields.anthropic_cost()?,
            Self::OpenRouter => fields.openrouter()?,
        };
        let written = record.get("start_time_iso|usage_date_utc|created_at");
        // A spreadsheet rewrites dates, and may keep only their minutes, but leaves counts of seconds alone.
        let id = record.key("generation_id").word().split('-').nth(1);
        let seconds = id
            .unwrap_or(record.key("start_time").word())
            .parse::<u32>()
            .ok();
        let counted =
            seconds.map(|seconds| WrittenDate::known(Timestamp(i64::from(seconds) * 1000)));
        let date = (counted.or_else(|| WrittenDate::read(written))).ok_or_else(|| {
            format!(
                "expected a date such as 2026-12-01, but found `{:.40}`",
                written.text()
            )
        })?;
        let step = Step {
            model: model.or_else(|| billing.charged_usd.map(|_| NO_MODEL.to_owned())),
            // A count that is left out would be estimated from text, of which there is none.
            usage: Some(Usage {
                input: usage.input.or(Some(0)),
                output: usage.output.or(Some(0)),
                ..usage
            }),
            billing: billing.boxed(),
            ..Step::default()
        };
        Ok(ExportRow {
            date,
            step: Box::new(step),
        })
    }
}

type Read = Result<(Option<String>, Usage, Billing), String>;

struct Fields<'a>(Json<'a>);

impl Fields<'_> {
    /// Anthropic writes these where a column does not apply.
    fn name(&self, column: &str) -> Option<String> {
        (self.0.key(column).string())
            .filter(|name| !["--", "not_available"].contains(&name.as_str()))
    }

    fn read<T>(
        &self,
        column: &str,
        what: &str,
        parse: fn(Json) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let fault = |text| format!("expected {what} in `{column}`, but found `{text:.40}`");
        match parse(self.0.key(column)) {
            None => self.name(column).map(fault).map_or(Ok(None), Err),
            value => Ok(value),
        }
    }

    fn count(&self, column: &str) -> Result<Option<u64>, String> {
        self.read(column, "a count", |field| field.count())
    }

    fn sum(&self, columns: &[&str]) -> Result<Option<u64>, String> {
        let add =
            |sum: u64, column: &&str| Ok(sum.saturating_add(self.count(column)?.unwrap_or(0)));
        columns.iter().try_fold(0, add).map(Some)
    }

    fn dollars(&self, column: &str) -> Result<Option<f64>, String> {
        self.read(column, "dollars of 0 or more", |field| {
            let text = field.word().trim_start_matches('$');
            let is_grouped = text.contains('.');
            let usd: f64 = if is_grouped {
                text.replace(',', "").parse()
            } else {
                text.parse()
            }
            .ok()?;
            (0.0..=1e12).contains(&usd).then_some(usd)
        })
    }

    fn openai_usage(&self) -> Read {
        let usage = Usage {
            input: self.count("input_tokens")?,
            cache_read: self.count("input_cached_tokens")?,
            cache_write: self.count("input_cache_write_tokens")?,
            output: self.count("output_tokens")?,
            ..Usage::default()
        };
        let mut billing = Billing {
            tier: match self.0.key("batch").is("true") {
                true => Some("batch".to_owned()),
                false => self.name("service_tier").filter(|tier| tier != "default"),
            },
            summed: Some(Summed {
                requests: self.count("num_model_requests")?,
                long_context: false,
            }),
            ..Billing::default()
        };
        for (item, columns) in [
            (
                Item::AudioInput,
                &["input_audio_tokens", "input_cached_audio_tokens"][..],
            ),
            (Item::AudioCacheRead, &["input_cached_audio_tokens"]),
            (Item::AudioOutput, &["output_audio_tokens"]),
            (Item::ImageOutput, &["output_image_tokens"]),
            (Item::CacheWrite12h, &["input_cache_write_12h_tokens"]),
        ] {
            billing.items.extend(
                self.sum(columns)?
                    .filter(|&count| count > 0)
                    .map(|count| (item, count)),
            );
        }
        Ok((self.name("model"), usage, billing))
    }

    /// Grouped by line item, a row names a model and a kind of token, as in "gpt-5-mini, cached input".
    fn openai_cost(&self) -> Read {
        if let Some(currency) = self
            .name("amount_currency")
            .filter(|name| !name.eq_ignore_ascii_case("usd"))
        {
            return Err(format!("expected US dollars, but found `{currency:.10}`"));
        }
        let item = self.name("line_item").unwrap_or_default();
        let (model, kind) = item.rsplit_once(", ").unzip();
        let tokens = if self.0.key("quantity_unit").is("tokens") {
            self.count("quantity")?
        } else {
            None
        };
        let usage = match kind {
            Some("input") => Usage {
                input: tokens,
                ..Usage::default()
            },
            Some("cached input") => Usage {
                input: tokens,
                cache_read: tokens,
                ..Usage::default()
            },
            Some("output") => Usage {
                output: tokens,
                ..Usage::default()
            },
            _ => Usage::default(),
        };
        Ok((
            model.map(str::to_owned),
            usage,
            self.charge("amount_value")?,
        ))
    }

    fn anthropic_usage(&self) -> Read {
        const PARTS: [&str; 4] = [
            "usage_input_tokens_no_cache",
            "usage_input_tokens_cache_read",
            "usage_input_tokens_cache_write_5m",
            "usage_input_tokens_cache_write_1h",
        ];
        let usage = Usage {
            input: self.sum(&PARTS)?,
            cache_read: self.count(PARTS[1])?,
            cache_write: self.sum(&PARTS[2..])?,
            cache_write_1h: self.count(PARTS[3])?,
            output: self.count("usage_output_tokens")?,
            web_searches: self.count("web_search_count")?,
        };
        let term = |column| {
            self.name(column)
                .filter(|name| !["standard", "global"].contains(&name.as_str()))
        };
        let billing = Billing {
            tier: term("usage_type"),
            speed: term("speed"),
            region: term("inference_geo"),
            summed: Some(Summed {
                requests: None,
                long_context: self
                    .name("context_window")
                    .is_some_and(|window| window.starts_with('>')),
            }),
            ..Billing::default()
        };
        Ok((self.name("model_version"), usage, billing))
    }

    /// It gives a model's name for people, such as "Claude Haiku 4.5".
    fn anthropic_cost(&self) -> Read {
        let model = self
            .name("model")
            .map(|name| name.to_lowercase().replace([' ', '.'], "-"));
        Ok((model, Usage::default(), self.charge("cost_usd")?))
    }

    fn charge(&self, column: &str) -> Result<Billing, String> {
        let empty = || format!("expected dollars in `{column}`, but it is empty");
        Ok(Billing {
            charged_usd: Some(self.dollars(column)?.ok_or_else(empty)?),
            summed: Some(Summed::default()),
            ..Billing::default()
        })
    }

    /// A row is one request. With the user's own key, the provider bills its part directly.
    fn openrouter(&self) -> Read {
        let usage = Usage {
            input: self.count("tokens_prompt")?,
            cache_read: self.count("tokens_cached")?,
            output: self.count("tokens_completion")?,
            ..Usage::default()
        };
        let own_key = self.dollars("byok_usage_inference")?.unwrap_or(0.0);
        let charged_usd = self.dollars("cost_total")?.map(|usd| usd + own_key);
        Ok((
            self.name("model_permaslug"),
            usage,
            Billing {
                charged_usd,
                ..Billing::default()
            },
        ))
    }
}
