"""Loggers, followers, clients, queries and kills, for a while: see docs/reliability.md."""
