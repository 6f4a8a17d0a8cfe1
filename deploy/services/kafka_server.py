"""Apache Kafka as one KRaft node, run from its makers' jars."""

import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from deploy.services.server import HOST, MissingProgram, Server, free_port, program

_POM = Path(__file__).with_name("pom.xml")
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_CLUSTER_ID = "Y2FzZWNhc3QtbG9jYWwtMQ"
_JAVA_OPTIONS = (
    "-Xmx512m",
    "-Xmn64m",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)
_QUICK_COMPILER_ONLY = "-XX:TieredStopAtLevel=1"
_ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "auto.create.topics.enable": "false",
    "log.cleaner.dedupe.buffer.size": 4 << 20,
    "log.index.size.max.bytes": 1 << 20,
    # A node that was killed may register again only once its old session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
}


def jars() -> Path:
    """The folder of Kafka's jars in the user's cache, fetched by Maven on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "casecast"
    folder = cache / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _fetch(folder.with_suffix(".partial")).rename(folder)
    return folder


def _fetch(folder: Path) -> Path:
    maven = [program("mvn", "maven"), "--batch-mode", "--quiet", "--file", str(_POM), _COPY_JARS]
    print("Fetching Apache Kafka (44 MB, once)", file=sys.stderr)
    options = [f"-DoutputDirectory={folder}", "-DincludeScope=runtime"]
    result = subprocess.run([*maven, *options], capture_output=True, text=True)
    if result.returncode:
        raise MissingProgram(f"Maven could not fetch Kafka: {result.stdout[:500]}")
    return folder


class Kafka(Server):
    """`settings` are those of server.properties.

    `listeners` maps further security protocols, such as SASL_SSL, to their ports; `scram_users` are in the
    form of `kafka-storage format --add-scram`. `long_lived` trades a slower start for a cheaper record.
    """

    ready_line = "Kafka Server started"

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        settings: Mapping[str, object] = {},
        listeners: Mapping[str, int] = {},
        scram_users: Sequence[str] = (),
        long_lived: bool = False,
    ) -> None:
        super().__init__(folder, port)
        self.address = f"{HOST}:{self.port}"
        self._scram_users = scram_users
        self._java_options = _JAVA_OPTIONS if long_lived else (*_JAVA_OPTIONS, _QUICK_COMPILER_ONLY)
        ports = {"PLAINTEXT": self.port, **listeners}
        advertised = ",".join(f"{protocol}://{HOST}:{port}" for protocol, port in ports.items())
        controller = f"{HOST}:{free_port()}"
        self.settings = {
            **_ONE_NODE,
            "log.dirs": self.folder / "data",
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"{advertised},CONTROLLER://{controller}",
            "advertised.listeners": advertised,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{p}:{p}" for p in ports)]
            ),
            **settings,
        }

    def command(self) -> list[str]:
        java = [program("java", "default-jre-headless"), *self._java_options, "-cp", f"{jars()}/*"]
        properties = self.folder / "server.properties"
        properties.write_text("".join(f"{name}={value}\n" for name, value in self.settings.items()))
        if not (self.folder / "data" / "meta.properties").exists():
            users = [f"--add-scram={user}" for user in self._scram_users]
            tool = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(properties), *users]
            subprocess.run([*java, _QUICK_COMPILER_ONLY, *tool], check=True, stdout=subprocess.DEVNULL)
        return [*java, "kafka.Kafka", str(properties)]
