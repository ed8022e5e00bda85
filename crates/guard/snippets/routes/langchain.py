from langchain.agents import create_agent
from loopmeter import Guard
from loopmeter.langchain import GuardMiddleware

agent = create_agent(chat_model, tools, middleware=[GuardMiddleware(Guard("policy.json"))])
