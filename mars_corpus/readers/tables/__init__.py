"""Any table with a speaker and a text: CSV, JSON Lines or a JSON array."""
