from autogen_agentchat.agents import AssistantAgent
from loopmeter import Guard
from loopmeter.autogen import guarded

assistant = AssistantAgent(**guarded(Guard("policy.json"), "assistant", model_client, tools))
