from loopmeter import Guard, wrap

client = wrap(client, Guard("policy.json"))
