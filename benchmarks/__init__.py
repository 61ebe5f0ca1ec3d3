"""Benchmarks. They take a corpus in JSON Lines; docs/performance.md has the commands."""
