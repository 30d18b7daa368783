"""Settings that every server process shares. Each is read from WENLIU_ and its name."""

from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = (NoDecode, BeforeValidator(_split_commas))


class FromEnvironment(BaseSettings):
    """A service with settings of its own declares them in a subclass."""

    model_config = SettingsConfigDict(env_prefix="WENLIU_", env_ignore_empty=True)


class Settings(FromEnvironment):
    redis_url: str = Field("", repr=False)
    redis_cluster: bool = False
    # Recorded at the first start, and fixed from then on.
    partitions: int | None = Field(None, ge=1, le=1024)
    # Of times and dates that name no zone, in documents and in queries.
    timezone: ZoneInfo = ZoneInfo("UTC")
    # Services that are switched off.
    without: Annotated[frozenset[str], *CommaSeparated] = frozenset()

    host: str = "127.0.0.1"
    port: int = 7700
    http_port: int = 7701
    token: SecretStr | None = None
    read_token: SecretStr | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_ca: Path | None = None

    kafka: str = ""
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
