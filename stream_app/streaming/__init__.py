"""The Faust worker, its metrics, and the tools that talk to Kafka."""
