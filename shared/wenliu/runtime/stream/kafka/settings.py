"""How to reach Kafka."""

import ssl
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr

from wenliu.runtime.settings import FromEnvironment


class KafkaSettings(FromEnvironment):
    kafka: str = Field(default="", description="host:port, or several with commas")
    # Of every topic and consumer group.
    kafka_prefix: str = Field(default="wenliu", pattern=r"^[\w.-]+$")
    # Of the topics that Wenliu creates. By default 3, or as many brokers as there are.
    kafka_replication: int | None = Field(default=None, ge=1)
    # How long a dead replica keeps its partitions.
    kafka_session_seconds: float = Field(default=10, gt=0)
    kafka_output: Literal["protobuf", "json", "none"] = "protobuf"
    # Go on, although Redis lacks writes that Kafka no longer has.
    kafka_accept_loss: bool = False

    kafka_username: str = ""
    kafka_password: SecretStr = SecretStr("")
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_tls: bool = False
    kafka_tls_ca: Path | None = None
    kafka_tls_cert: Path | None = None
    kafka_tls_key: Path | None = None

    def name(self, short: str) -> str:
        return f"{self.kafka_prefix}.{short}"

    def tls_context(self) -> ssl.SSLContext | None:
        if not (self.kafka_tls or self.kafka_tls_ca or self.kafka_tls_cert):
            return None
        context = ssl.create_default_context(cafile=self.kafka_tls_ca)
        if self.kafka_tls_cert:
            context.load_cert_chain(self.kafka_tls_cert, self.kafka_tls_key)
        return context

    def client_options(self) -> dict[str, Any]:
        """For any aiokafka client."""
        tls = self.tls_context()
        protocol = ("SASL_" if self.kafka_username else "") + ("SSL" if tls else "PLAINTEXT")
        return {
            "bootstrap_servers": self.kafka.replace(",", " ").split(),
            "security_protocol": protocol,
            "ssl_context": tls,
            "sasl_mechanism": self.kafka_mechanism,
            "sasl_plain_username": self.kafka_username or None,
            "sasl_plain_password": self.kafka_password.get_secret_value() or None,
        }
