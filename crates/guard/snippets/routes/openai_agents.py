from agents import Runner
from loopmeter import Guard
from loopmeter.openai_agents import guarded

Runner.run_sync(agent, request, **guarded(Guard("policy.json")))
