"""Every command against servers that require TLS and a login."""

import pytest
from confluent_kafka.admin import AclBinding

from deploy.services import Kafka, Redis, free_port
from stream_app.errors import InputError, ServiceError
from stream_app.logs.sample import sample_process
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.cluster import open_cluster
from stream_app.streaming.kafka_connection import KafkaConnection
from tests.streaming.certificates import make_certificates
from tests.streaming.stack import Stack, until

_SECRET = "s3cret-w0rd"
_MODULES = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def keys(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("keys")
    make_certificates(folder, program("openssl"))
    return folder


@pytest.fixture(scope="module")
def kafka(start_server, keys):
    """Its addresses by protocol. The plain one is for the test's own eyes."""
    ports = {"SASL_SSL": free_port(), "SSL": free_port()}
    scram = ["SCRAM-SHA-256", "SCRAM-SHA-512"]
    logins = {name.lower(): f"{_MODULES}.scram.ScramLoginModule required;" for name in scram}
    logins["plain"] = f'{_MODULES}.plain.PlainLoginModule required user_ann="{_SECRET}";'
    settings = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": keys / "ca.crt",
        "listener.name.ssl.ssl.client.auth": "required",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:CN=client",
        "sasl.enabled.mechanisms": ",".join(["PLAIN", *scram]),
        **{f"listener.name.sasl_ssl.{name}.sasl.jaas.config": login for name, login in logins.items()},
    }
    users = [f"{name}=[name=ann,password={_SECRET}]" for name in scram]
    server = start_server(Kafka, settings=settings, listeners=ports, scram_users=users)
    yield {"PLAINTEXT": server.address} | {name: f"127.0.0.1:{port}" for name, port in ports.items()}
    server.kill()


@pytest.fixture(scope="module")
def redis(start_server, keys):
    port = free_port()
    tls = {
        "tls-cert-file": keys / "server.crt",
        "tls-key-file": keys / "server.key",
        "tls-auth-clients": "no",
    }
    start_server(Redis, settings={"port": 0, "tls-port": port, "requirepass": _SECRET, **tls})
    admin = RedisConnection(f"rediss://127.0.0.1:{port}", _SECRET, keys / "ca.crt").connect()
    admin.execute_command(*f"ACL SETUSER ann on >{_SECRET} ~casecast:* +@all -@dangerous +info".split())
    return f"127.0.0.1:{port}"


@pytest.fixture
def secured(name, kafka, redis, keys, bundle, tmp_path):
    stack = Stack(name, kafka["PLAINTEXT"], f"rediss://ann:{_SECRET}@{redis}", bundle, tmp_path)
    (tmp_path / "password").write_text(f"{_SECRET}\n")
    stack.environment |= {
        "CASECAST_BROKER": kafka["SASL_SSL"],
        "CASECAST_KAFKA_CA": str(keys / "ca.crt"),
        "CASECAST_KAFKA_SASL": "SCRAM-SHA-512",
        "CASECAST_KAFKA_USER": "ann",
        "CASECAST_KAFKA_PASSWORD_FILE": str(tmp_path / "password"),
        "CASECAST_REDIS_CA": str(keys / "ca.crt"),
    }
    yield stack
    stack.close()


def _allow(stack, kind, prefix, *operations):
    rights = [AclBinding(kind, prefix, "PREFIXED", "User:ann", "*", each, "ALLOW") for each in operations]
    for granted in stack.admin.create_acls(rights).values():
        granted.result(30)


def test_a_worker_without_its_rights_says_so(secured):
    assert "TopicAuthorizationFailed" in secured.worker().refusal()
    _allow(secured, "TOPIC", secured.name, "READ", "WRITE", "CREATE")
    assert "GroupAuthorizationFailed" in secured.worker().refusal()


def test_every_command_logs_in_and_keeps_the_passwords_to_itself(secured, kafka, keys, invoices):
    """With only the rights that docs/security.md lists."""
    _allow(secured, "TOPIC", secured.name, "READ", "WRITE", "CREATE")
    _allow(secured, "GROUP", f"casecast.{secured.name}", "READ")
    worker = secured.worker("--clock", "replay", "--partitions", "2")
    results = [secured.run("replay", invoices, "--partitions", "2", "--kafka-sasl", "plain")]
    secured.settle()
    worker.stop()
    worklist = secured.server("worklist")
    assert '"clock":"replay"' in until(lambda: worklist.get("/api/cases"))
    results += [
        secured.run("tail", "alerts", "--no-follow", "--kafka-sasl", "SCRAM-SHA-256"),
        secured.run("rebuild"),
        secured.run("backfill", invoices),
        secured.run("resend", "-", stdin='{"value": {"case_id": 1, "activity": "A", "timestamp": 1e9}}'),
    ]
    assert '"status"' in results[1].stdout
    del secured.environment["CASECAST_KAFKA_SASL"], secured.environment["CASECAST_KAFKA_USER"]
    certificate = ["--kafka-certificate", keys / "client.crt", "--kafka-key", keys / "client.key"]
    results.append(secured.run("forget", "1", "--broker", kafka["SSL"], *certificate))
    assert [record.key() for record in secured.records("events")].count(b"1") == 2
    assert _SECRET not in worker.output + worklist.output + repr(
        [(result.stdout, result.stderr) for result in results]
    )


@pytest.mark.parametrize(
    ("protocol", "changes", "cause"),
    [
        ("SASL_SSL", {"password": f"wrong-{_SECRET}"}, "refused the login"),
        ("SASL_SSL", {"password": f"wrong-{_SECRET}", "sasl": "PLAIN"}, "refused the login"),
        ("SASL_SSL", {"ca": None, "tls": True}, "not trusted"),
        ("SASL_SSL", {"ca": None}, "TLS or SASL"),
        ("SASL_SSL", {"sasl": None, "user": None}, "TLS or SASL"),
        ("SSL", {"sasl": None, "user": None}, "TLS or SASL"),
        ("PLAINTEXT", {"ca": None}, "SASL mechanism"),
    ],
)
def test_kafka_says_why_it_refuses(kafka, keys, protocol, changes, cause):
    login = {"ca": keys / "ca.crt", "sasl": "SCRAM-SHA-256", "user": "ann", "password": _SECRET}
    connection = KafkaConnection(kafka[protocol], **login | changes)
    with pytest.raises(ServiceError, match=cause) as refusal, open_cluster(connection, sample_process()):
        pass
    assert _SECRET not in f"{refusal.value} {connection!r}"


def test_a_certificate_for_another_host_is_refused(kafka, redis, keys):
    connection = KafkaConnection(kafka["SSL"].replace("127.0.0.1", "localhost"), ca=keys / "ca.crt")
    with pytest.raises(ServiceError, match="not trusted"), open_cluster(connection, sample_process()):
        pass
    with pytest.raises(ServiceError, match="mismatch"):
        RedisConnection(
            f"rediss://{redis.replace('127.0.0.1', 'localhost')}", _SECRET, keys / "ca.crt"
        ).connect()


def test_redis_says_why_it_refuses(redis, keys):
    assert RedisConnection(f"rediss://{redis}", _SECRET, keys / "ca.crt").connect().ping()
    for connection, cause in [
        (RedisConnection(f"rediss://:wrong-{_SECRET}@{redis}", ca=keys / "ca.crt"), "refused the login"),
        (RedisConnection(f"rediss://{redis}", ca=keys / "ca.crt"), "refused the login"),
        (RedisConnection(f"rediss://:{_SECRET}@{redis}"), "certificate verify failed"),
        (RedisConnection(f"redis://{redis}?password={_SECRET}"), redis),
    ]:
        with pytest.raises(ServiceError, match=cause) as refusal:
            connection.connect()
        assert _SECRET not in f"{refusal.value} {connection!r}"


@pytest.mark.parametrize(
    "make",
    [
        lambda: RedisConnection(f"redis://:{_SECRET}/x@127.0.0.1:1"),
        lambda: RedisConnection(f"redis://{_SECRET}#x@127.0.0.1:1"),
        lambda: RedisConnection(f":{_SECRET}@127.0.0.1:1"),
        lambda: KafkaConnection(f"ann:{_SECRET},x@127.0.0.1:1"),
    ],
)
def test_a_malformed_address_is_not_quoted(make):
    with pytest.raises(InputError) as refusal:
        make()
    assert _SECRET not in str(refusal.value)
