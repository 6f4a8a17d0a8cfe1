"""The nouns of the field: process, event, case, state, calendar and SLA."""
