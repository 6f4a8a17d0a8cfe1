"""`casecast` with traps around its commit steps, so that the product needs no hooks for tests."""

import os
from collections.abc import Callable
from typing import Any

from benchmarks.faults.traps import Place, Traps
from stream_app.cli.main import main
from stream_app.store.redis_store import RedisStore, StaleStoreError
from stream_app.store.runner import Runner
from stream_app.streaming.publisher import Publisher
from stream_app.streaming.worker import Worker


def _around(owner: type, name: str) -> Callable[[Callable[..., Any]], None]:
    """The decorated function replaces a method, and gets it as its first argument."""
    method = getattr(owner, name)

    def install(wrapper: Callable[..., Any]) -> None:
        setattr(owner, name, lambda *arguments, **options: wrapper(method, *arguments, **options))

    return install


def lay(traps: Traps) -> None:
    """A trap springs only where there is something to lose."""
    has_outputs = False

    def passing(place: Place, result: Any, at_stake: object) -> Any:
        if at_stake and (signal := traps.claim(place)):
            os.kill(os.getpid(), signal)
        return result

    @_around(Worker, "_open_partitions")
    def _(open_partitions: Any, worker: Worker) -> Any:
        return passing("after step 1", open_partitions(worker), True)

    @_around(RedisStore, "load")
    def _(load: Any, *arguments: Any) -> Any:
        cases = load(*arguments)
        return passing("after step 2", cases, cases)

    @_around(Runner, "step")
    def _(run: Any, *arguments: Any) -> Any:
        nonlocal has_outputs
        step = run(*arguments)
        has_outputs = bool(step.predictions)
        return passing("after step 3", step, has_outputs)

    @_around(Publisher, "publish")
    async def _(publish: Any, publisher: Publisher, parcels: Any) -> None:
        filled = [parcel for parcel in parcels if parcel.values]
        if has_outputs and len(filled) > 1 and (signal := traps.claim("within step 4")):
            await publish(publisher, filled[: len(filled) // 2])
            os.kill(os.getpid(), signal)
            filled = filled[len(filled) // 2 :]
        passing("after step 4", await publish(publisher, filled), has_outputs)

    @_around(RedisStore, "save")
    def _(save: Any, store: RedisStore, step: Any) -> None:
        nonlocal has_outputs
        has_outputs = False
        passing("after step 5", save(store, step), step.predictions)

    @_around(Worker, "_report_offsets")
    async def _(report: Any, worker: Worker) -> None:
        passing("after step 6", await report(worker), worker.partitions)


def disable_version_check() -> None:
    """A store that finds another version takes it for its own, and goes on."""

    def heedless(method: Any, store: RedisStore, *arguments: Any) -> Any:
        while True:
            try:
                return method(store, *arguments)
            except StaleStoreError:
                store._seen = store._client.get(store._checkpoint_key) or b""

    for name in ("check", "load", "due", "save"):
        _around(RedisStore, name)(heedless)


def launch(traps: Traps, checks_versions: bool) -> None:
    if not checks_versions:
        disable_version_check()
    lay(traps)
    main()
