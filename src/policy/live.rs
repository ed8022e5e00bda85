//! How to run the policy in a live agent.

use leptos::prelude::*;

use super::download_policy;
use crate::{
    state::App,
    ui::{Panel, Segmented, fixed, lazy},
};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Shell,
    Python,
    JavaScript,
    Rust,
}

#[derive(PartialEq)]
struct Snippet {
    language: Language,
    code: &'static str,
    /// The trace formats that it fits; none for one that fits any agent.
    formats: &'static [&'static str],
    /// What it guards, to follow "This guards".
    subject: &'static str,
}

macro_rules! snippet {
    ($language:ident, $file:literal, $formats:expr, $subject:expr) => {
        Snippet {
            language: Language::$language,
            code: include_str!(concat!("../../crates/guard/snippets/", $file)),
            formats: $formats,
            subject: $subject,
        }
    };
}

const CODING_AGENTS: &[&str] = &["claude-code", "codex-cli", "codex-exec"];
const CLIENTS: &[&str] = &["openai-chat", "openai-responses", "anthropic-messages"];
const CLIENT: &str = "an OpenAI or Anthropic client";
const OWN_LOOP: &str = "a loop of your own";

/// The first that fits a trace is the one shown, in each language.
#[rustfmt::skip]
static SNIPPETS: [Snippet; 12] = [
    snippet!(Shell, "routes/hook.sh", CODING_AGENTS, "Claude Code and Codex"),
    snippet!(Python, "routes/wrap.py", CLIENTS, CLIENT),
    snippet!(JavaScript, "routes/wrap.mjs", CLIENTS, CLIENT),
    snippet!(Python, "routes/openai_agents.py", &["openai-agents"], "the OpenAI Agents SDK"),
    snippet!(Python, "routes/pydantic_ai.py", &["pydantic-ai"], "Pydantic AI"),
    snippet!(Python, "routes/langchain.py", &["langgraph-messages", "langsmith"], "LangChain"),
    snippet!(Python, "routes/crewai.py", &["openinference"], "CrewAI"),
    snippet!(Python, "routes/autogen.py", &["autogen"], "AutoGen"),
    snippet!(JavaScript, "routes/ai.mjs", &["vercel-ai"], "the Vercel AI SDK"),
    snippet!(Python, "guard.py", &[], OWN_LOOP),
    snippet!(JavaScript, "guard.mjs", &[], OWN_LOOP),
    snippet!(Rust, "guard.rs", &[], OWN_LOOP),
];

fn snippets_for(format: &str) -> Vec<&'static Snippet> {
    let mut chosen: Vec<&Snippet> = Vec::new();
    for snippet in &SNIPPETS {
        let fits = snippet.formats.is_empty() || snippet.formats.contains(&format);
        if fits
            && chosen
                .iter()
                .all(|other| other.language != snippet.language)
        {
            chosen.push(snippet);
        }
    }
    chosen
}

impl Language {
    fn name(self) -> &'static str {
        ["Shell", "Python", "JavaScript", "Rust"][self as usize]
    }
}

fn as_json(name: &str) -> String {
    serde_json::to_string(name).unwrap_or_default()
}

impl Snippet {
    fn for_task_type(&self, name: Option<&str>) -> String {
        let (plain, typed) = match (self.language, name) {
            (Language::Shell, _) | (_, None) => return self.code.to_owned(),
            (Language::Python, Some(name)) => (
                r#""policy.json")"#,
                format!(r#""policy.json", task_type={})"#, as_json(name)),
            ),
            (Language::JavaScript, Some(name)) => (
                r#""utf8"))"#,
                format!(r#""utf8"), {{ taskType: {} }})"#, as_json(name)),
            ),
            (Language::Rust, Some(name)) => (
                "Options::default()",
                format!(
                    "Options {{ task_type: Some(\"{}\".into()), ..Options::default() }}",
                    name.escape_default()
                ),
            ),
        };
        self.code.replace(plain, &typed)
    }
}

#[component]
pub fn LivePanel() -> impl IntoView {
    view! { <Panel id="live" title="Use it live" summary=fixed("The same guard and policy, in your running agent.") body=|| lazy!(panels, Snippets) /> }
}

#[component]
fn Snippets() -> impl IntoView {
    let app = App::get();
    let offered = Memo::new(move |_| {
        let format = app.with_shown(|shown| shown.report.format.clone());
        snippets_for(&format.unwrap_or_default())
    });
    let language = RwSignal::new(None);
    let index = move || {
        let is_chosen = |snippet: &&Snippet| Some(snippet.language) == language.get();
        offered.read().iter().position(is_chosen).unwrap_or(0)
    };
    let chosen = move || offered.get()[index()];
    // A section of the policy applies only to a guard that names it.
    let snippet = move || {
        let (policy, own) = (
            app.policy.get(),
            app.with_shown(|shown| shown.report.task_type.clone())
                .flatten(),
        );
        let name = own
            .as_ref()
            .or(policy.task_types.keys().next())
            .filter(|_| !policy.task_types.is_empty());
        chosen().for_task_type(name.map(String::as_str))
    };
    view! {
        {move || view! {
            <Segmented
                label="Language"
                options=offered.get().iter().map(|snippet| snippet.language.name()).collect()
                chosen=Signal::derive(move || Some(index()))
                on_choose=Callback::new(move |index: usize| language.set(Some(offered.get_untracked()[index].language)))
            />
        }}
        <p>{move || format!("This guards {}, with the policy below saved as policy.json.", chosen().subject)}</p>
        <pre class="code" tabindex="0">{snippet}</pre>
        <h3>"policy.json"</h3>
        <pre class="code" tabindex="0">{move || app.policy.read().to_json()}</pre>
        <div class="buttons">
            <button on:click=move |_| app.toast.copy(&untrack(snippet), "Code copied.")>"Copy code"</button>
            <button on:click=move |_| download_policy(&app.policy.read_untracked())>"Download policy"</button>
        </div>
    }
}

#[cfg(test)]
mod tests {
    use super::{Language, SNIPPETS};

    #[test]
    fn each_snippet_names_the_task_type_as_text() {
        for snippet in SNIPPETS
            .iter()
            .filter(|snippet| snippet.language != Language::Shell)
        {
            let code = snippet.for_task_type(Some("a\")\nb"));
            assert_eq!(code.matches(r#""a\")\nb""#).count(), 1, "{code}");
        }
    }

    /// The packages' tests run the manual's examples.
    #[test]
    fn each_route_is_in_the_manual_and_names_real_formats() {
        for route in SNIPPETS.iter().filter(|route| !route.formats.is_empty()) {
            assert!(include_str!("../../docs/guard.md").contains(route.code));
            let is_real = |id: &&str| {
                loopmeter_import::FORMATS
                    .iter()
                    .any(|format| format.id == *id)
            };
            assert!(route.formats.iter().all(is_real), "{}", route.subject);
        }
    }
}
