//! The consoles' exports, as they are downloaded and as spreadsheets save them again.

use loopmeter_core::{Step, Timestamp};

use crate::{read, read_files};

pub const OPENAI: &str = "start_time,end_time,start_time_iso,end_time_iso,num_model_requests,model,batch,service_tier,input_tokens,output_tokens,input_cached_tokens
1796083200,1796169600,2026-12-01T00:00:00+00:00,2026-12-02T00:00:00+00:00,40.0,gpt-4o,TRUE,default,900000.0,5000.0,100000.0
1796169600,1796256000,2026-12-02T00:00:00+00:00,2026-12-03T00:00:00+00:00,,,,,,,
";
const OPENAI_COST: &str = "start_time,end_time,start_time_iso,end_time_iso,amount_value,amount_currency,quantity,quantity_unit,line_item
1796083200,1796169600,2026-12-01T00:00:00,2026-12-02T00:00:00,1.25,usd,,,
1796169600,1796256000,2026-12-02T00:00:00,2026-12-03T00:00:00,0.5,usd,400000.0,tokens,\"gpt-4o, cached input\"
";
pub const ANTHROPIC: &str = "usage_date_utc,model_version,api_key,usage_type,context_window,usage_input_tokens_no_cache,usage_input_tokens_cache_write_5m,usage_input_tokens_cache_write_1h,usage_input_tokens_cache_read,usage_output_tokens,inference_geo,speed
2026-12-02,claude-sonnet-4-5,shop,standard,> 200k,1,20,300,4000,50,not_available,
2026-12-01 14:00,claude-sonnet-4-5,shop,standard,≤ 200k,7,0,0,0,9,global,standard
";
pub const OPENROUTER: &str = "generation_id,created_at,cost_total,byok_usage_inference,tokens_prompt,tokens_completion,tokens_cached,model_permaslug
gen-1796083260-a,01:00.4,0.25,0.5,800,60,300,openai/gpt-4o
";

fn charged(step: &Step) -> Option<f64> {
    step.billing.as_ref()?.charged_usd
}

#[test]
fn each_console_gives_tokens_terms_and_times() {
    let openai = read(OPENAI);
    let [step] = openai.only_run() else {
        panic!("{openai:?}")
    };
    let (usage, billing) = (step.usage.unwrap(), step.billing.as_ref().unwrap());
    assert_eq!(
        (usage.input, usage.cache_read),
        (Some(900_000), Some(100_000))
    );
    assert_eq!(
        (billing.tier.as_deref(), billing.summed.unwrap().requests),
        (Some("batch"), Some(40))
    );
    assert!(openai.runs[0].is_usage_export && openai.runs[0].content_missing);

    let anthropic = read(ANTHROPIC);
    let [short, long] = anthropic.only_run() else {
        panic!("{anthropic:?}")
    };
    assert_eq!(short.time, Timestamp::parse("2026-12-01T14:00:00Z"));
    assert_eq!(
        (long.usage.unwrap().input, long.usage.unwrap().cache_write),
        (Some(4321), Some(320))
    );
    let is_long = |step: &Step| step.billing.as_ref().unwrap().summed.unwrap().long_context;
    assert_eq!([short, long].map(is_long), [false, true]);

    let openrouter = read(OPENROUTER);
    let step = &openrouter.only_run()[0];
    assert_eq!(
        (charged(step), step.time),
        (Some(0.75), Timestamp::parse("2026-12-01T00:01:00Z"))
    );
}

#[test]
fn a_spreadsheet_may_change_dates_separators_and_decimal_marks() {
    let header = "usage_date_utc,model,token_type,cost_usd";
    let downloaded = read(format!(
        "{header}\n2026-12-01,Claude Haiku 4.5,output,1234.50\n2026-12-02,--,--,0.25\n"
    ));
    assert_eq!(
        downloaded.only_run()[0].model.as_deref(),
        Some("claude-haiku-4-5")
    );
    for saved in [
        format!(
            "\u{feff}{header}\r\n12/1/26,Claude Haiku 4.5,output,\"$1,234.50\"\r\n12/2/26,--,--,0.25\r\n,,,\r\n"
        ),
        format!("{header}\n01/12/2026,Claude Haiku 4.5,output,1234.5\n02/12/2026,--,--,0.25\n")
            .replace(',', "\t"),
        header.replace(',', ";")
            + "\n01.12.2026;Claude Haiku 4.5;output;1234,5\n02.12.2026;--;--;0,25\n",
        header.replace(',', ";") + "\n46357;Claude Haiku 4.5;output;1.234,50\n46358;--;--;0.250\n",
        header.replace(',', ";")
            + "\n46357;Claude Haiku 4.5;output;1\u{a0}234,5\n46358;--;--;0,25\n",
    ] {
        assert_eq!(read(&saved).only_run(), downloaded.only_run(), "{saved}");
    }
}

#[test]
fn beside_semicolons_a_point_marks_thousands_in_a_count_and_decimals_in_dollars() {
    let saved = OPENROUTER
        .replace("0.25,0.5,800", "3.125,0,4.000")
        .replace(',', ";");
    let export = read(saved);
    let step = &export.only_run()[0];
    assert_eq!(
        (charged(step), step.usage.unwrap().input),
        (Some(3.125), Some(4_000))
    );
}

#[test]
fn no_day_is_counted_twice() {
    let files = [
        ("cost", OPENAI_COST),
        ("usage", OPENAI),
        ("usage (1)", OPENAI),
    ];
    let both = read_files(&files.map(|(name, text)| (name, text.to_owned())));
    assert_eq!(
        Vec::from_iter(both.only_run().iter().map(charged)),
        [None, Some(0.5)]
    );
    assert_eq!(both.only_run()[1].usage.unwrap().cache_read, Some(400_000));
    assert_eq!(both.runs[0].notes.len(), 1);
}

#[test]
fn a_row_that_cannot_be_read_is_named() {
    let damaged = read(ANTHROPIC.replace(",7,", ",seven,"));
    assert_eq!(
        (damaged.steps[0].len(), damaged.problems[0].line),
        (1, Some(3))
    );
    assert!(damaged.problems[0].message.contains("seven"), "{damaged:?}");
}

#[test]
fn a_row_with_an_empty_cell_is_counted_or_says_what_it_lacks() {
    let rows = ",2026-12-01,0.5,,10,2,,openai/gpt-4o\ngen-1796083260-b,,2,,10,2,,\n";
    let router = read(OPENROUTER.to_owned() + rows);
    assert_eq!(router.problems, []);
    let costs = router.only_run().iter().filter_map(charged);
    assert_eq!(costs.sum::<f64>(), 3.25);

    let undated = read(ANTHROPIC.to_owned() + ",claude-sonnet-4-5,shop,standard,,7,0,0,0,9,,\n");
    assert!(undated.problems[0].message.starts_with("expected a date"));
    let costs = read(
        "usage_date_utc,model,cost_usd\n2026-12-01,Claude Haiku 4.5,1\n2026-12-02,Claude Haiku 4.5,\n",
    );
    assert!(
        costs.problems[0]
            .message
            .contains("`cost_usd`, but it is empty")
    );
}
