"""Beyond the two papers: a fair search, later rewirings, generated tasks, and what we find there."""
