"""RPC methods from protobuf descriptors. Each is identified by its unique request type."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor, FileDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from wenliu import v1

PACKAGE = "wenliu.v1"


class Method(NamedTuple):
    service: str
    snake_name: str
    path: str
    request: type[Message]
    response: type[Message]
    streams: bool
    read_only: bool

    @property
    def public(self) -> bool:
        return not self.service.endswith("Shard")

    @property
    def reads_documents(self) -> bool:
        """Whether it tells only of the documents of the collection that its request names."""
        named = "collection" in self.request.DESCRIPTOR.fields_by_name
        return (
            named
            and self.read_only
            and self.service in ("Index", "Insights", "Stories", "Briefings")
        )


@cache
def method_of(request: Descriptor) -> Method:
    return next(method for method in _methods(request.file) if method.request.DESCRIPTOR is request)


@cache
def all_methods() -> list[Method]:
    names = [module.name for module in pkgutil.iter_modules(v1.__path__)]
    files = [import_module(f"{PACKAGE}.{name}").DESCRIPTOR for name in names]
    return [method for file in files for method in _methods(file)]


def _methods(file: FileDescriptor) -> list[Method]:
    return [
        Method(
            service=service.name,
            snake_name=re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower(),
            path=f"/{service.full_name}/{method.name}",
            request=GetMessageClass(method.input_type),
            response=GetMessageClass(method.output_type),
            streams=method.server_streaming,
            read_only=method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS,
        )
        for service in file.services_by_name.values()
        for method in service.methods
    ]
