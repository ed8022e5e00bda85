//! The formats as users know them.

/// A format that the importer recognises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Its name in [`RunInfo::format`](crate::RunInfo::format).
    pub id: &'static str,
    /// Its name for display.
    pub name: &'static str,
    /// How to get such a trace, in one line. Code and paths are in backticks.
    pub how_to_get: &'static str,
}

macro_rules! formats {
    ($($id:literal $name:literal $how:literal)*) => {
        &[$(Format { id: $id, name: $name, how_to_get: $how }),*]
    };
}

/// Every format, in the order that help should list them.
pub const FORMATS: &[Format] = formats! {
    "openai-chat" "OpenAI Chat"
    "Save your `messages` list, or log each call as `{\"request\": …, \"response\": …}`."
    "openai-responses" "OpenAI Responses"
    "Save the `input` items, a response, or each request with its response."
    "anthropic-messages" "Anthropic Messages"
    "Save your `messages` list, a response, or each request with its response."
    "gemini-contents" "Gemini API"
    "Save `contents`, a response, or each request with its response."
    "gemini-interactions" "Gemini Interactions API"
    "Save each request with its interaction, or each interaction as `interactions.get()` returns it."
    "claude-code" "Claude Code"
    "Take all of `~/.claude`, or `projects/<project>/<session>.jsonl` in it, with the folder of the same name for sub-agents."
    "codex-cli" "Codex CLI"
    "Take all of `~/.codex`, or `sessions/<year>/<month>/<day>/rollout-*` in it, with its sub-agents' files."
    "codex-exec" "Codex CLI's event stream"
    "Save the output of `codex exec --json`. It names no model, so choose one, or take the rollout file instead."
    "gemini-cli" "Gemini CLI"
    "Take `~/.gemini/tmp/<project>/chats/session-*`."
    "gemini-cli-stream" "Gemini CLI's event stream"
    "Save the output of `gemini --output-format stream-json`."
    "opencode" "OpenCode"
    "Save `opencode export <session>` for the session and for each sub-agent, or the output of `opencode run --format json`."
    "pi" "pi"
    "Take `~/.pi/agent/sessions/<project>/*.jsonl`, or save the output of `pi --mode json`."
    "copilot-cli" "Copilot CLI"
    "Take the folder `~/.copilot/session-state/<session>`, or the `events.jsonl` in it."
    "cline" "Cline and Roo Code"
    "Take `~/.cline/data/sessions/<session>`, or a task's folder with `api_conversation_history.json` and `ui_messages.json`."
    "swe-agent" "SWE-agent"
    "Take the `.traj` file that each run writes under `trajectories/`."
    "mini-swe-agent" "mini-swe-agent"
    "Take the `*.traj.json` file that each run writes."
    "openhands" "OpenHands"
    "Take a conversation's folder, a saved trajectory, or an evaluation's `output.jsonl`."
    "atif" "ATIF (Harbor)"
    "Take `agent/trajectory.json` from a trial's folder."
    "otel-genai" "OpenTelemetry GenAI"
    "Use the collector's file exporter, or download JSON from Jaeger or Tempo, with message content captured."
    "openinference" "OpenInference (Phoenix, CrewAI)"
    "Instrument the agent with OpenInference, and export its spans as JSON."
    "openllmetry" "OpenLLMetry"
    "Export the spans as JSON, with `TRACELOOP_TRACE_CONTENT` left on."
    "vercel-ai" "Vercel AI SDK"
    "Call `registerTelemetry(new OpenTelemetry())` with `@ai-sdk/otel`, or before version 7 turn on `experimental_telemetry`, and export the spans as JSON. Or save the `UIMessage` list, which has no usage."
    "langfuse" "Langfuse"
    "Download a trace as JSON, or export the observations table as JSON or CSV."
    "langsmith" "LangSmith"
    "Save the runs from `client.runs.query(project_ids=[…], trace_id=…, selects=[…])` as JSON, one a line, with their inputs, outputs and tokens selected."
    "langgraph-messages" "LangChain and LangGraph messages"
    "Save a thread's state, or `dumps(messages)` from `langchain_core.load`."
    "autogen" "AutoGen"
    "Save `await team.save_state()` as JSON; in 0.2, take the file logger's `runtime.log`, or save a chat's `ChatResult`."
    "pydantic-ai" "Pydantic AI"
    "Save `result.all_messages_json()`."
    "openai-agents" "OpenAI Agents SDK"
    "Write each `span.export()` as a line of JSON from a trace processor, or save `result.to_input_list()`."
    "react-text" "ReAct and LangChain verbose text"
    "Copy the `Thought:`, `Action:` and `Observation:` lines, or what `verbose=True` prints."
    "openai-console" "OpenAI usage or cost export"
    "Export a CSV from the console's Usage page, grouped by model, or for costs by line item."
    "anthropic-console" "Anthropic usage or cost export"
    "Export a CSV from the console's Usage page. The Cost page's has no tokens, so it cannot price other models."
    "openrouter-activity" "OpenRouter activity export"
    "Export a CSV from the Activity page."
    "steps" "Step list"
    "Type or log one object a step, such as `{\"output\": \"…\", \"usage\": {\"input\": 1200, \"output\": 80}}`."
};
