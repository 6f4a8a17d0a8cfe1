"""Real workers with many cases, a long case, and a long time. docs/resilience.md gives the method."""
