"""A log as an ordered stream of records, and its run without Kafka."""
