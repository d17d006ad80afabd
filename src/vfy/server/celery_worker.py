"""Workers on Celery.

A Celery message only says that there is work. The jobs themselves are in the records, under leases, so a
message that is lost or repeated does no harm: the service sends another whenever too few are on their way.
"""

import logging
import ssl
import time
from contextlib import suppress
from functools import cache
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError

from vfy.server.intents import WORK
from vfy.server.records import Records
from vfy.server.runner import run_next
from vfy.server.service import Service
from vfy.server.settings import Settings
from vfy.store.redis_connection import Connection
from vfy.store.store import StoreError

TASK = "vfy.run_next"
_QUEUE = "vfy"
_PREFIX = "vfy:celery:"
_MOST_ON_THEIR_WAY = 200


def celery_app(url: str) -> Any:
    app = Celery("vfy", set_as_current=False)
    app.conf.update(
        broker_url=url.replace("unix://", "redis+socket://", 1).replace("?db=", "?virtual_host=", 1),
        broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss:") else None,
        broker_transport_options={
            "global_keyprefix": _PREFIX,
            "socket_connect_timeout": 5,
            # An acknowledgement that Redis refuses, as while it restarts, would keep its place for ever.
            "ack_emulation": False,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        accept_content=["json"],
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


class Dispatcher:
    def __init__(self, url: str, records: Records) -> None:
        self._app = celery_app(url)
        self._connection = Connection(url)
        self._records = records

    def call_workers(self) -> bool:
        due = min(self._records.count(WORK, time.time()), _MOST_ON_THEIR_WAY)
        with self._connection.open() as client:
            on_their_way = client.llen(_PREFIX + _QUEUE) if due else 0
        with suppress(OperationalError):
            for _ in range(due - on_their_way):
                self._app.send_task(TASK)
        return False


def run_worker(url: str, settings: Settings, jobs: int) -> int:
    app = celery_app(url)
    service = cache(lambda: Service(settings))  # Made in each process of the pool, after the fork.

    def work() -> None:
        try:
            run_next(service())
        except StoreError as error:
            logging.getLogger("vfy").warning("%s", error)

    app.task(name=TASK)(work)
    alone = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    worker = app.Worker(concurrency=jobs, loglevel="WARNING", quiet=True, **alone)
    worker.start()
    return int(worker.exitcode or 0)
