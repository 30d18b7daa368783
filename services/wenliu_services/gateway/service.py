"""The gateway as a service."""

from wenliu.service import Context, Service
from wenliu_services.gateway.console import console_routes
from wenliu_services.gateway.documents import DocumentsServicer
from wenliu_services.gateway.http_api import api_routes
from wenliu_services.gateway.status import MonitorServicer


def build(context: Context) -> Service:
    return Service(
        servicers={"Documents": DocumentsServicer(context), "Monitor": MonitorServicer(context)},
        routes=[*api_routes(context.peers), *console_routes()],
    )
