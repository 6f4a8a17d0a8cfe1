"""Real Kafka and Redis servers on loopback, without Docker: for `make services`, tests and benchmarks."""

from deploy.services.kafka_server import Kafka
from deploy.services.redis_server import Redis
from deploy.services.server import MissingProgram, free_port

__all__ = ["Kafka", "MissingProgram", "Redis", "free_port"]
