"""Settings that every server process shares. Each is read from WENLIU_ and its name."""

import ipaddress
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, ByteSize, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wenliu.client.credentials import Credentials
from wenliu.errors import InvalidInput


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = (NoDecode, BeforeValidator(_split_commas))


class FromEnvironment(BaseSettings):
    """A service with settings of its own declares them in a subclass."""

    model_config = SettingsConfigDict(env_prefix="WENLIU_", env_ignore_empty=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            # Without the values, which may be secrets.
            wrong = [
                f"WENLIU_{str(next(iter(one['loc']), '*')).upper()}: {one['msg']}"
                for one in error.errors()
            ]
            raise InvalidInput("; ".join(wrong)) from None


class Settings(FromEnvironment):
    redis_url: str = Field(default="", repr=False)
    redis_cluster: bool = False
    # `wenliu up` starts Kvrocks in place of Redis.
    on_disk: bool = False
    # Of the Redis that `wenliu up` starts.
    max_memory: ByteSize | None = None
    # Recorded at the first start, and fixed from then on.
    partitions: int | None = Field(default=None, ge=1, le=1024)
    # Of times and dates that name no zone, in documents and in queries. If it is not set,
    # `open_context` takes the zone that was recorded at the first start.
    timezone: ZoneInfo = ZoneInfo("UTC")
    # Services that are switched off.
    without: Annotated[frozenset[str], *CommaSeparated] = frozenset()

    # A stage that takes longer over one batch is taken to hang, and its process ends.
    stage_timeout: float = Field(default=120, gt=0)
    # A search is stopped after this many seconds, and so is an export's search for its matches.
    query_timeout: float = Field(default=10, gt=0, le=86_400)
    # The processes that `wenliu up` adds for searches that queue. By default, by the cores.
    search_workers: int | None = Field(default=None, ge=0, le=64)
    # Admission pushes back when this many batches wait in one partition.
    max_backlog: int = Field(default=512, ge=1)

    host: str = "127.0.0.1"
    # For the gateway 7700 and 7701; for any other service, free ports.
    port: int | None = Field(default=None, ge=0, le=65535)
    http_port: int | None = Field(default=None, ge=0, le=65535)
    # Where other services reach this one. By default its host, or this machine's address.
    advertised_host: str = ""
    # Names under which HTTP answers without a token, beside the loopback ones.
    allowed_hosts: Annotated[frozenset[str], *CommaSeparated] = frozenset()
    # Sites whose pages may read documents through the browser, such as https://shop.example.
    allowed_origins: Annotated[frozenset[str], *CommaSeparated] = frozenset()

    def check_exposure(self, credentials: Credentials) -> None:
        if not is_loopback(self.host) and not credentials.token:
            raise InvalidInput(f"other machines can reach {self.host}: set WENLIU_TOKEN first")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
