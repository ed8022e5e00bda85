//! Messages, requests and responses as people dump them from their own code.

use loopmeter_core::{Step, ToolCall};
use serde_json::{Value, json};

use crate::story::{self, healthy};
use crate::writers::payloads::*;
use crate::{lines, read, read_files};

fn exchange(said: &str) -> Value {
    json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": said}])
}

#[test]
fn labelled_runs_keep_their_ids() {
    let run = |id| json!({"id": id, "task_type": "support", "success": false, "model": "m", "messages": exchange("Hello")});
    let imported = read(lines([run("a"), run("b")]));
    let labels: Vec<_> = imported
        .runs
        .iter()
        .map(|run| (&*run.id, run.task_type.as_deref(), run.success))
        .collect();
    assert_eq!(
        labels,
        [
            ("a", Some("support"), Some(false)),
            ("b", Some("support"), Some(false))
        ]
    );
    assert_eq!(imported.steps[1][0].model.as_deref(), Some("m"));
}

#[test]
fn unnamed_runs_are_numbered() {
    for text in [
        lines([exchange("A"), exchange("A")]),
        json!([exchange("A"), exchange("B")]).to_string(),
    ] {
        assert_eq!(
            Vec::from_iter(read(text).runs.into_iter().map(|run| run.id)),
            ["trace", "trace#2"]
        );
    }
}

#[test]
fn a_resent_history_counts_once() {
    let story = healthy();
    let whole = read(chat(&story)).steps;
    assert_eq!(
        read(lines((0..=7).map(|at| json!(chat_history(&story[..at]))))).steps,
        whole
    );
    assert_eq!(
        read(lines((0..=7).rev().map(
            |at| json!({"values": {"messages": chat_history(&story[..at])}})
        )))
        .steps,
        whole
    );
    assert_eq!(read(lines(chat_history(&story))).steps, whole);
    assert_eq!(
        read(json!({"result": {"transcript": chat_history(&story)}}).to_string()).steps,
        whole
    );
}

#[test]
fn a_log_of_calls_may_be_trimmed_repeated_or_split_into_files() {
    let story = healthy();
    let call = |at: usize, kept: usize| json!({"messages": chat_history(&story[at.saturating_sub(kept)..at]), "response": chat_response(&story[at])});
    let whole = read(lines((0..7).map(|at| call(at, 7)))).steps;
    assert_eq!(whole[0].len(), 7);
    assert_eq!(read(lines((0..7).map(|at| call(at, 2)))).steps, whole);
    assert_eq!(read(lines((0..14).map(|at| call(at / 2, 7)))).steps, whole);
    assert_eq!(
        read_files(&Vec::from_iter(
            (0..7).map(|at| ("call", call(at, 7).to_string()))
        ))
        .steps,
        whole
    );
}

#[test]
fn results_find_their_calls() {
    let call = |id, name| json!({"id": id, "function": {"name": name, "arguments": "{}"}});
    let result =
        |id, name, text| json!({"role": "tool", "tool_call_id": id, "name": name, "content": text});
    for [first, second] in [["1", "2"], ["", ""], ["same", "same"]] {
        let mut results = [result(first, "a", "A"), result(second, "b", "B")];
        results.rotate_left(usize::from(first != "same"));
        let reply =
            json!({"role": "assistant", "tool_calls": [call(first, "a"), call(second, "b")]});
        let imported = read(json!([reply, results[0], results[1]]).to_string());
        assert_eq!(
            Vec::from_iter(
                imported.only_run()[0]
                    .calls
                    .iter()
                    .map(|call| call.result.as_deref())
            ),
            [Some("A"), Some("B")]
        );
    }
}

#[test]
fn printed_objects_are_read() {
    let printed = "messages = [HumanMessage(content='Hi', id=UUID('1')),\n AIMessage(content='It\\'s '\n   \"late\", \
                   tool_calls=[{'name': 'clock', 'args': {'zone': None}, 'id': '1'}]), ToolMessage(content='23:00', tool_call_id='1')]";
    let imported = read(printed);
    let step = &imported.only_run()[0];
    assert_eq!(
        (
            &*step.output,
            &*step.calls[0].arguments,
            step.calls[0].result.as_deref()
        ),
        ("It's late", r#"{"zone":null}"#, Some("23:00"))
    );
    assert_eq!(
        read("Message(id='m', role='assistant', content=[TextBlock(text='Yes', type='text')])")
            .outputs(),
        [["Yes"]]
    );
}

#[test]
fn anthropic_usage_keeps_what_is_billed_apart() {
    let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 4,
                       "cache_creation": {"ephemeral_1h_input_tokens": 100}, "server_tool_use": {"web_search_requests": 2}});
    let usage =
        read(json!({"role": "assistant", "content": "Hi", "usage": usage}).to_string()).usage();
    assert_eq!(
        [
            usage.input,
            usage.cache_write,
            usage.cache_write_1h,
            usage.web_searches
        ],
        [321, 300, 100, 2].map(Some)
    );
}

#[test]
fn an_image_is_not_text() {
    let image = |data: &str| json!([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": data.repeat(9999)}}]}, exchange("A")[1]]);
    let [first, second] = ["A", "B"].map(|data| {
        read(image(data).to_string()).steps[0][0].messages[0]
            .text
            .clone()
    });
    assert!(first != second && first.len() < 30);
}

#[test]
fn a_streamed_response_is_one_step() {
    let delta = |delta| json!({"id": "c", "choices": [{"delta": delta}]});
    let openai = [
        delta(json!({"content": "Hel"})),
        delta(
            json!({"content": "lo", "tool_calls": [{"id": "1", "function": {"name": "t", "arguments": "{\"a\""}}]}),
        ),
        delta(json!({"tool_calls": [{"function": {"arguments": ":1}"}}]})),
        json!({"id": "c", "choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 3}}),
    ];
    let anthropic = [
        json!({"type": "message_start", "message": {"id": "m", "usage": {"input_tokens": 9, "output_tokens": 1}}}),
        json!({"type": "content_block_delta", "delta": {"text": "Hello"}}),
        json!({"type": "content_block_start", "content_block": {"type": "tool_use", "name": "t", "input": {}}}),
        json!({"type": "content_block_delta", "delta": {"partial_json": "{\"a\":1}"}}),
        json!({"type": "message_delta", "usage": {"output_tokens": 3}}),
    ];
    let gemini = [json!({"text": "Hel"}), json!({"text": "lo"}), json!({"functionCall": {"name": "t", "args": {"a": 1}}})].map(|part| {
        json!({"responseId": "g", "candidates": [{"content": {"parts": [part]}}], "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 3}})
    });
    for chunks in [&openai[..], &anthropic, &gemini] {
        let imported = read(
            chunks
                .iter()
                .map(|chunk| format!("event: chunk\ndata: {chunk}\n\n"))
                .collect::<String>(),
        );
        let [step] = imported.only_run() else {
            panic!("{imported:#?}")
        };
        assert_eq!(
            (
                &*step.output,
                &*step.calls[0].arguments,
                imported.usage().total()
            ),
            ("Hello", r#"{"a":1}"#, 12)
        );
    }
}

#[test]
fn each_question_is_a_run() {
    assert_eq!(
        read(react(&story::looping()[..2]).repeat(3))
            .steps
            .iter()
            .map(Vec::len)
            .collect::<Vec<_>>(),
        [2, 2, 2]
    );
}

#[test]
fn langchain_prints_native_calls_without_labels() {
    let invoke =
        "[32;1m[1;3m\nInvoking: `search` with `{'q': 'tides'}`\n\n\n[0m[36;1m[1;3mNo results[0m";
    let imported = read(format!(
        "> Entering new AgentExecutor chain...\n{invoke}{invoke}[32;1m[1;3mI found nothing.[0m\n\n> Finished chain."
    ));
    assert_eq!(imported.outputs(), [["", "", "I found nothing."]]);
    let call = &imported.only_run()[1].calls[0];
    assert_eq!(
        (&*call.name, &*call.arguments, call.result.as_deref()),
        ("search", "{'q': 'tides'}", Some("No results"))
    );
}

#[test]
fn times_may_have_any_zone_spelling() {
    for time in [
        "2026-12-01T10:00:00+0100",
        "2026-12-01 04:00:00-05",
        "2026-12-01 09:00:00.000 UTC",
    ] {
        let imported = read(json!({"output": "", "time": time}).to_string());
        assert_eq!(imported.only_run()[0].time.unwrap().0, 1_796_115_600_000);
    }
}

#[test]
fn langchain_may_count_cache_writes_by_lifetime() {
    for stated in [0, 30] {
        let details = json!({"cache_creation": stated, "ephemeral_5m_input_tokens": 20, "ephemeral_1h_input_tokens": 10});
        let usage =
            json!({"input_tokens": 100, "output_tokens": 5, "input_token_details": details});
        let usage =
            read(json!({"type": "ai", "content": "Hi", "usage_metadata": usage}).to_string())
                .usage();
        assert_eq!(
            [usage.input, usage.cache_write, usage.cache_write_1h],
            [100, 30, 10].map(Some)
        );
    }
}

#[test]
fn a_compaction_on_the_server_is_paid_for() {
    let iterations = json!([{"type": "compaction", "input_tokens": 500, "cache_read_input_tokens": 400, "output_tokens": 30},
                            {"type": "message", "input_tokens": 70, "output_tokens": 4}]);
    let usage = json!({"input_tokens": 70, "output_tokens": 4, "iterations": iterations});
    let usage =
        read(json!({"role": "assistant", "content": "Hi", "usage": usage}).to_string()).usage();
    assert_eq!(
        [usage.input, usage.cache_read, usage.output],
        [970, 400, 34].map(Some)
    );
}

#[test]
fn a_graph_update_may_set_other_state() {
    let reply = |text| json!([{"type": "ai", "content": text}]);
    let update = |text| json!({"writer": {"messages": reply(text), "drafts": 1}});
    assert_eq!(read(lines(["A", "B"].map(update))).outputs(), [["A", "B"]]);
    let thread = |text| json!({"thread_id": text, "messages": reply(text)});
    assert_eq!(
        read(lines(["A", "B"].map(thread))).outputs(),
        [["A"], ["B"]]
    );
}

/// Each step's calls, as `name arguments result`.
fn calls(steps: &[Step]) -> Vec<Vec<String>> {
    let text = |call: &ToolCall| {
        format!(
            "{} {} {}",
            call.name,
            call.arguments,
            call.result.as_deref().unwrap_or("-")
        )
    };
    steps
        .iter()
        .map(|step| step.calls.iter().map(text).collect())
        .collect()
}

#[test]
fn a_ui_message_holds_several_steps() {
    let start = json!({"type": "step-start"});
    let parts = json!([
        {"type": "data-notice", "data": "Working"},
        start, {"type": "tool-result", "toolCallId": "1", "state": "output-available", "input": {"match": 3}, "output": "2:1"},
        start, {"type": "dynamic-tool", "toolName": "post", "toolCallId": "2", "state": "output-error", "input": {}, "errorText": "No"},
        start, {"type": "tool-invocation", "toolInvocation": {"toolName": "wait", "toolCallId": "3", "args": {}, "result": "Done"}},
        start, {"type": "text", "text": "We won."},
    ]);
    let messages = [
        json!({"id": "u", "role": "user", "parts": [{"type": "text", "text": "Score?"}]}),
        json!({"id": "a", "role": "assistant", "parts": parts}),
    ];
    for imported in [read(json!(messages).to_string()), read(lines(messages))] {
        let steps = imported.only_run();
        assert_eq!(
            calls(steps),
            [
                &[r#"result {"match":3} 2:1"#][..],
                &["post {} No"],
                &["wait {} Done"],
                &[]
            ]
        );
        assert_eq!(
            (
                &*imported.runs[0].format,
                steps[1].calls[0].failed,
                &*steps[3].output
            ),
            ("vercel-ai", Some(true), "We won.")
        );
    }
}

#[test]
fn geminis_automatic_calls_are_steps() {
    let content = |role, part| json!({"role": role, "parts": [part]});
    let question = content("user", json!({"text": "Time?"}));
    let history = json!([
        question,
        content(
            "model",
            json!({"function_call": {"name": "clock", "args": {}}})
        ),
        content(
            "user",
            json!({"function_response": {"name": "clock", "response": {"result": "Noon"}}})
        )
    ]);
    let response = json!({"candidates": [{"content": content("model", json!({"text": "Noon."}))}], "model_version": "m",
                          "automatic_function_calling_history": history});
    for record in [
        json!({"request": {"contents": [question]}, "response": response}),
        response,
    ] {
        let imported = read(record.to_string());
        let steps = imported.only_run();
        assert_eq!(calls(steps), [&["clock {} Noon"][..], &[]]);
        assert_eq!(
            (steps[0].messages.len(), steps[0].model.as_deref()),
            (1, Some("m"))
        );
    }
}

#[test]
fn a_search_for_tools_is_a_call_unless_the_provider_ran_it() {
    let search = |execution| {
        let items = json!([{"type": "tool_search_call", "call_id": "1", "execution": execution, "arguments": {"query": "mail"}},
                           {"type": "tool_search_output", "call_id": "1", "execution": execution, "tools": [{"name": "send"}]},
                           {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Found it."}]}]);
        calls(read(items.to_string()).only_run())
    };
    assert_eq!(
        search("client"),
        [
            &[r#"tool_search_call {"query":"mail"} [{"name":"send"}]"#][..],
            &[]
        ]
    );
    assert_eq!(search("server"), [[""; 0]]);
}

#[test]
fn each_result_of_a_batch_is_a_run() {
    let message = json!({"role": "assistant", "content": "Yes", "stop_reason": "end_turn"});
    let imported = read(lines([
        json!({"custom_id": "a", "response": {"body": {"choices": [{"message": message}]}}}),
        json!({"custom_id": "b", "result": {"type": "succeeded", "message": message}}),
    ]));
    assert_eq!(imported.outputs(), [["Yes"], ["Yes"]]);
    assert_eq!([&imported.runs[0].id, &imported.runs[1].id], ["a", "b"]);
}

#[test]
fn bedrock_calls_are_read_with_their_model() {
    let said = |role, text| json!({"role": role, "content": [{"text": text}]});
    let history = [
        said("user", "Hi"),
        said("assistant", "Hello"),
        said("user", "Again"),
    ];
    let response =
        json!({"output": {"message": history[1]}, "usage": {"inputTokens": 7, "outputTokens": 2}});
    let call = |kept| json!({"request": {"modelId": "m", "messages": history[..kept]}, "response": response});
    let logged = |kept, body: &Value| {
        json!({"schemaType": "ModelInvocationLog", "modelId": "m",
               "input": {"inputBodyJson": {"messages": history[..kept]}}, "output": {"outputBodyJson": body}})
    };
    for records in [[1, 3].map(call), [1, 3].map(|kept| logged(kept, &response))] {
        let imported = read(lines(records));
        let models = Vec::from_iter(imported.only_run().iter().map(|step| step.model.as_deref()));
        assert_eq!((models, imported.usage().total()), (vec![Some("m"); 2], 18));
    }
    let streamed = read(logged(1, &json!([{"type": "message_start"}])).to_string());
    assert!(streamed.runs.is_empty() && streamed.problems[0].message.contains("streamed"));
}

#[test]
fn a_hook_may_speak_before_claude_code_starts() {
    let imported = read(lines([
        json!({"type": "system", "subtype": "hook_response", "session_id": "s", "output": "Ready"}),
        json!({"type": "assistant", "session_id": "s", "message": exchange("Hello")[1]}),
    ]));
    assert_eq!(imported.only_run()[0].output, "Hello");
}

#[test]
fn langchain_chains_nest() {
    let chain = |name: &str, body: &str| {
        format!("> Entering new {name} chain...\n{body}\n> Finished chain.\n")
    };
    let prompt = chain("LLMChain", "Question: the question\nAction: the action");
    let agent = chain("AgentExecutor", "Final Answer: 4");
    for (inner, inner_runs) in [(chain("LLMMathChain", &prompt), 0), (agent, 2)] {
        let step = format!("{prompt}Action: add\nAction Input: 2+2\n{inner}Observation: 4\n");
        let imported = read(chain("AgentExecutor", &step.repeat(2)));
        let outer = imported.steps.iter().find(|run| run.len() == 2).unwrap();
        assert_eq!(imported.runs.len(), 1 + inner_runs);
        for step in outer {
            let call = &step.calls[0];
            assert_eq!(
                (&*call.arguments, call.result.as_deref()),
                ("2+2", Some("4"))
            );
        }
    }
}

#[test]
fn a_langgraph_snapshot_may_be_a_tuple() {
    let messages = [
        ("human", "Hi"),
        ("ai", "Hello"),
        ("human", "Bye"),
        ("ai", "Goodbye"),
    ]
    .map(|(kind, text)| json!({"type": kind, "content": text}));
    let snapshot = |length: usize| json!([{"messages": messages[..length]}, [], {"configurable": {}}, {"step": 1}, null, []]);
    for dump in [snapshot(4), (0..=4).rev().map(snapshot).collect()] {
        assert_eq!(read(dump.to_string()).only_run().len(), 2);
    }
}
