"""Casecast: live forecasts and SLA alerts for open cases. Python users import `stream_app.api`."""
