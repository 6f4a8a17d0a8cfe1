"""Real workers under seeded faults, compared with the engine alone. docs/resilience.md gives the method."""
