from loopmeter import Guard
from loopmeter.crewai import guarded

with guarded(Guard("policy.json")):
    crew.kickoff()
