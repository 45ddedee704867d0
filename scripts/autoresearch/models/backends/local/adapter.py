"""The local back end: hands requests to one thread a model, so that the event loop stays free."""

import asyncio
import os
import queue
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models import prices
from autoresearch.models.backend import Reply, Request
from autoresearch.models.backends.local.tool_calls import has_tool_calls
from autoresearch.models.backends.model_backend import ModelBackend

PREFIX = "local:"
PACKAGES = ("torch", "transformers", "llguidance")
CLOSING_SECONDS = 5


def _settle(future: Future[Any], outcome: object) -> None:
    with suppress(InvalidStateError):  # it was cancelled meanwhile
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)


@dataclass(eq=False)
class _Job:
    """Without a request, it only asks whether the model can be opened."""

    request: Request | None = None
    seed: int = 0
    future: Future[Any] = field(default_factory=Future)


class _Worker(threading.Thread):
    """A daemon, because a download cannot be interrupted and must not outlast Ctrl+C."""

    def __init__(self, model: str) -> None:
        super().__init__(name=model, daemon=True)
        self.jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self.closing = threading.Event()
        self._taken: list[_Job] = []

    def run(self) -> None:
        try:
            self._serve()
        except AutoresearchError as error:
            self._refuse_all(error)
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            message = f"{self.name} failed ({type(error).__name__}: {cause}). Try a smaller or more common model."
            self._refuse_all(RunStopped(message))

    def _serve(self) -> None:
        # Read when torch is imported. Threads that spin as they wait take over twice as long on a busy machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from autoresearch.models.backends.local.engine import Engine, Generation
        from autoresearch.models.backends.local.loading import Checkpoint

        engine = Engine(Checkpoint(self.name.removeprefix(PREFIX)), self.closing)
        running: dict[_Job, Generation] = {}
        while self._take(wait=not running):
            for job in self._taken:
                if job.request is None:
                    _settle(job.future, None)
                elif job not in running:
                    try:
                        running[job] = engine.start(job.request, job.seed)
                    except RunStopped as error:
                        _settle(job.future, error)
            for job, generation in running.items():
                if generation.reply:
                    _settle(job.future, generation.reply)
            self._taken = [job for job in self._taken if not job.future.done()]
            running = {job: running[job] for job in self._taken}
            if running:
                engine.step(list(running.values()))
        for job in self._taken:
            job.future.cancel()

    def _take(self, wait: bool) -> bool:
        """Take the jobs that have come in. False once the back end is closing."""
        with suppress(queue.Empty):
            while job := self.jobs.get(block=wait and not self.closing.is_set()):
                self._taken.append(job)
                wait = False
        return not self.closing.is_set()

    def _refuse_all(self, error: AutoresearchError) -> None:
        while True:
            while self._taken:
                _settle(self._taken.pop().future, error)
            if not self._take(wait=True) and not self._taken:
                return


class LocalBackend(ModelBackend):
    small = True

    def __init__(self, model: str = "") -> None:
        super().__init__(model)
        self._workers: dict[str, _Worker] = {}

    @cached_property
    def has_tools(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return bool(self.model and find_spec("transformers")) and has_tool_calls(self.model.removeprefix(PREFIX))

    def list_price(self) -> prices.Price:
        return prices.FREE

    async def check(self, model: str) -> None:
        """Also downloads the model. Its weights are read at the first request."""
        await self._submit(model, _Job())

    async def send(self, request: Request, seed: int) -> Reply:
        return await self._submit(request.model, _Job(request, seed))

    async def close(self) -> None:
        while self._workers:
            _, worker = self._workers.popitem()
            worker.closing.set()
            worker.jobs.put(None)
            # torch aborts a process that exits while a thread is inside it.
            await asyncio.to_thread(worker.join, CLOSING_SECONDS)

    async def _submit(self, model: str, job: _Job) -> Any:
        if model not in self._workers:
            if missing := [package for package in PACKAGES if not find_spec(package)]:
                raise AutoresearchError(
                    f"{model} needs {', '.join(missing)}. Install autoresearch with its `local` extra: "
                    "in its checkout, run pip install '.[local]'."
                )
            self._workers[model] = _Worker(model)
            self._workers[model].start()
        self._workers[model].jobs.put(job)
        return await asyncio.wrap_future(job.future)
