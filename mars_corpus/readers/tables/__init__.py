"""Any table with a time, a speaker and a text: CSV, JSON Lines or a JSON array."""
