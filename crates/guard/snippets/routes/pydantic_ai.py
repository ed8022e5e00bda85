from loopmeter import Guard
from loopmeter.pydantic_ai import GuardCapability

agent.run_sync(request, capabilities=[GuardCapability(Guard("policy.json"))])
