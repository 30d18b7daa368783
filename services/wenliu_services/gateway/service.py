"""The gateway as a service."""

from functools import partial

from wenliu.runtime.service import Context, Service
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.storage.rewrites import rewrite_logs
from wenliu_services.gateway.backups import BackupsServicer
from wenliu_services.gateway.collections import CollectionsServicer
from wenliu_services.gateway.console import console_routes
from wenliu_services.gateway.documents import DocumentsServicer
from wenliu_services.gateway.http_api import api_routes
from wenliu_services.gateway.openapi import openapi_routes
from wenliu_services.gateway.receipts import Receipts
from wenliu_services.gateway.reindexing import reindex
from wenliu_services.gateway.retention import RetentionSettings, enforce_retention
from wenliu_services.gateway.status import MonitorServicer


def build(context: Context) -> Service:
    receipts, storage = Receipts(context), StorageSettings()
    return Service(
        servicers={
            "Documents": DocumentsServicer(context, receipts),
            "Backups": BackupsServicer(context, receipts),
            "Collections": CollectionsServicer(context, receipts),
            "Monitor": MonitorServicer(context),
        },
        workers=[
            partial(enforce_retention, context, receipts, RetentionSettings()),
            partial(reindex, context, receipts),
            partial(
                rewrite_logs,
                context.store,
                storage.redis_folder,
                storage.purge_seconds,
                context.stopping,
            ),
        ],
        routes=[*api_routes(context.peers), *console_routes(context.peers), *openapi_routes()],
    )
