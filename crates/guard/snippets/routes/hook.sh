loopmeter hook install --policy policy.json
