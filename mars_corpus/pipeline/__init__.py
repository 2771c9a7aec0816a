"""How a build runs: its workers' tasks, its plan, what a rebuild keeps, and the account."""
