//! The terms on which a request was sold, and what its seller or a tool says that it cost.

use loopmeter_core::Billing;
use loopmeter_core::json::Json;

/// The ways to say that a tier, a speed or a region is the ordinary one.
const ORDINARY: &str =
    "standard|default|auto|on_demand|global|not_available|unspecified|traffic_type_unspecified";

/// Names that tell the protocol or the framework, and not who sold the request.
const NOT_SELLERS: [&str; 7] = [
    "openai",
    "anthropic",
    "gemini",
    "gcp.vertex.agent",
    "langchain",
    "crewai",
    "litellm",
];

/// The servers that sell others' models through OpenAI's protocol.
const SELLERS_BY_HOST: [(&str, &str); 5] = [
    ("api.groq.com", "groq"),
    ("api.cerebras.ai", "cerebras"),
    ("api.fireworks.ai", "fireworks"),
    ("api.together.xyz", "together"),
    ("openrouter.ai", "openrouter"),
];

/// xAI states its charge in ticks.
const TICKS_PER_DOLLAR: f64 = 1e10;

/// A tier, a speed or a region, unless it is the ordinary one.
pub fn term(json: Json) -> Option<String> {
    if !json.is_string() || json.is(ORDINARY) {
        return None;
    }
    let word = json.word().to_ascii_lowercase();
    // Vertex AI writes `ON_DEMAND_FLEX`.
    let word = word.strip_prefix("on_demand_").unwrap_or(&word);
    (!word.is_empty()).then(|| word.to_owned())
}

/// The seller that a trace names, as details for a step.
///
/// Clients of OpenAI's and Anthropic's APIs give those names to any server, so the model's name is the better guide.
pub fn seller(name: Json) -> Option<Box<Billing>> {
    let name = name.is_string().then(|| name.word().to_ascii_lowercase())?;
    let first = name.split('.').next().unwrap_or_default();
    let is_seller =
        !first.is_empty() && !NOT_SELLERS.contains(&first) && !NOT_SELLERS.contains(&&*name);
    Billing {
        seller: is_seller.then_some(name),
        ..Billing::default()
    }
    .boxed()
}

/// The terms that a request asked for. They stand in where the response is not kept, or does not state its own.
pub fn requested(request: Json) -> Option<Box<Billing>> {
    Billing {
        tier: term(request.key("service_tier")).filter(|tier| tier != "standard_only"),
        speed: term(request.key("speed")),
        region: term(request.key("inference_geo")),
        ..Billing::default()
    }
    .boxed()
}

/// The seller or the region that the address of an OpenAI-compatible server gives away.
pub fn served_at(host: Json) -> Option<Box<Billing>> {
    let host = host.word();
    let region = host.strip_suffix(".api.openai.com");
    let seller = SELLERS_BY_HOST.iter().find(|(known, _)| *known == host);
    Billing {
        seller: seller.map(|(_, seller)| (*seller).to_owned()),
        region: region.map(str::to_owned),
        ..Billing::default()
    }
    .boxed()
}

/// A tool's own estimate in dollars, as details for a step. Tools write 0 where they have no price.
pub fn estimate(usd: Json) -> Option<Box<Billing>> {
    Billing {
        estimated_usd: usd.number().filter(|&usd| usd > 0.0),
        ..Billing::default()
    }
    .boxed()
}

#[inline(never)]
pub fn read(response: Json, counts: Json, billing: &mut Billing) {
    let (by_langchain, by_ai_sdk) = (
        response.key("response_metadata"),
        response.key("provider_metadata"),
    );
    let tier = (counts.get("service_tier|traffic_type"))
        .or(response.get("service_tier.type|service_tier|llm_output.service_tier"))
        .or(by_langchain.key("service_tier"))
        .or(by_ai_sdk.get("openai.service_tier"));
    // LangChain names the tier in its counts as well.
    let in_counts = || {
        let details = counts.key("input_token_details");
        let tiers = ["priority", "flex"].into_iter();
        tiers.map(str::to_owned).find(|tier| details.has(tier))
    };
    let speed = counts
        .key("speed")
        .or(response.get("performance_config.latency"));
    for (own, found) in [
        (&mut billing.tier, term(tier).or_else(in_counts)),
        (&mut billing.speed, term(speed)),
        (&mut billing.region, term(counts.key("inference_geo"))),
    ] {
        *own = own.take().or(found);
    }
    if let Some(named) = seller(by_langchain.key("model_provider")) {
        billing.seller = named.seller;
    } else if response.key("x_groq").exists() {
        billing.seller = Some("groq".to_owned());
    } else if response.has("provider") && response.key("id").word().starts_with("gen-") {
        billing.seller = Some("openrouter".to_owned());
    }
    billing.charged_usd = billing.charged_usd.or(charge(response, counts));
    let estimated = counts.get("cost.total|estimated_cost|cost_usd");
    let estimated = estimate(estimated.or(response.get("_hidden_params.response_cost")));
    billing.estimated_usd = (billing.estimated_usd).or(estimated.and_then(|own| own.estimated_usd));
}

/// The charge as OpenRouter, Perplexity, xAI or Vercel's gateway states it.
fn charge(response: Json, counts: Json) -> Option<f64> {
    let dollars = |json: Json| json.number().filter(|&usd| usd >= 0.0);
    let stated = counts
        .get("cost.total_cost|cost")
        .or(response.get("response_metadata.cost"));
    if counts.key("is_byok").is_true() {
        // With the user's own key, OpenRouter charges only its fee, and the provider the rest.
        let upstream = dollars(counts.get("cost_details.upstream_inference_cost"))?;
        return Some(upstream + dollars(stated).unwrap_or(0.0));
    }
    let ticks = dollars(counts.key("cost_in_usd_ticks"));
    // The gateway, too, states 0 for a request on the user's own key.
    let by_gateway = dollars(response.get("provider_metadata.gateway.cost"));
    dollars(stated)
        .or(ticks.map(|ticks| ticks / TICKS_PER_DOLLAR))
        .or(by_gateway.filter(|&usd| usd > 0.0))
}
