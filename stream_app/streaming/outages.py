"""Telling trouble that may pass from trouble that needs a person."""

import aiokafka.errors as client_errors
import kafka.errors as admin_errors
import redis.exceptions as redis_errors

from stream_app.errors import ServiceError
from stream_app.streaming.settings import WorkerSettings

_REDIS_OUTAGES = (
    redis_errors.ConnectionError,
    redis_errors.TimeoutError,
    redis_errors.OutOfMemoryError,
    redis_errors.ReadOnlyError,
    redis_errors.MasterDownError,
)
_REDIS_OUTAGE_CODES = ("BUSY", "MISCONF", "NOREPLICAS", "OOM ")
_KAFKA_REFUSALS = (
    client_errors.TopicAuthorizationFailedError,
    client_errors.GroupAuthorizationFailedError,
    client_errors.InconsistentGroupProtocolError,
    client_errors.InvalidSessionTimeoutError,
    client_errors.MessageSizeTooLargeError,
    client_errors.RecordListTooLargeError,
    admin_errors.AuthorizationError,
)


def passing_trouble(error: Exception, settings: WorkerSettings) -> str:
    """Describe an error that is worth waiting out. Raise any other: as `ServiceError`, unless it is a bug."""
    cause = error.__cause__ if isinstance(error, ServiceError) else error
    if isinstance(cause, _KAFKA_REFUSALS):
        raise ServiceError(f"Kafka at {settings.kafka.broker} refuses this worker: {cause}") from None
    if isinstance(cause, client_errors.KafkaError | admin_errors.KafkaError):
        return str(error) if cause is not error else f"cannot use Kafka at {settings.kafka.broker}: {cause}"
    if not isinstance(error, redis_errors.RedisError):
        raise error
    trouble = f"cannot use Redis at {settings.redis.address}: {str(error).partition(' script: ')[0]}"
    if isinstance(error, _REDIS_OUTAGES) or any(code in str(error) for code in _REDIS_OUTAGE_CODES):
        return trouble
    raise ServiceError(trouble) from None
