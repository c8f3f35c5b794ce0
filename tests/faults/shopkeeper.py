"""A client that does as the manual says: it repeats what fails, and starts a daemon that has died."""

import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Self, TypeVar

from disk import Image, write_image
from harness.daemon import Daemon, DaemonError, Json, Pipeline, wait_for
from shop import Shop, check_history, published

T = TypeVar("T")


class Shopkeeper:
    """Runs a daemon from `with` to its end."""

    def __init__(
        self, shop: Shop, data: Path, environment: dict[str, str] | None = None, workers: int = 2
    ) -> None:
        self.shop = shop
        options = (
            "--allow-path",
            shop.sources.root.parents[1],
            "--memory",
            "2G",
            "--incremental-workers",
            str(workers),
        )
        self.daemon = Daemon(data, *options, environment=environment)
        self.pipeline = Pipeline(self.daemon, "shop")
        self.acknowledged = 0  # pushes
        self.is_defined = False
        self.deaths = 0
        self.complaints: list[str] = []
        self.on_complaint: Callable[[], None] = lambda: None

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        self.daemon.stop()
        if kind:
            print(self.daemon.log.read_text()[-3000:])

    def _start(self) -> None:
        try:
            self.daemon.start()
        except DaemonError:
            if self.daemon.process.returncode != -9:
                raise
            self.deaths += 1
            self._start()

    def _complain(self, text: object) -> None:
        self.complaints.append(str(text))
        self.on_complaint()
        time.sleep(0.05)

    def insist(self, attempt: Callable[[], T | None], what: str) -> T:
        def try_once() -> T | None:
            if (status := self.daemon.process.poll()) is not None:
                assert status == -9, f"the daemon ended of its own accord, with {status}"
                self.deaths += 1
                self._start()
            try:
                if (health := self.daemon.request("GET", "/healthz").body)["status"] != "ok":
                    self._complain(health)
                return attempt()
            except DaemonError as error:
                self._complain(error)
            except (ConnectionError, HTTPException):
                pass
            return None

        try:
            return wait_for(try_once, what)
        except TimeoutError as error:
            error.add_note(f"The last complaints: {self.complaints[-3:]}")
            raise

    def define(self, **settings: object) -> None:
        def attempt() -> bool:
            return self.daemon.request("GET", self.pipeline.route).status == 200 or self.shop.define(
                self.daemon, **settings
            )

        self.insist(attempt, "the pipeline to be created")
        self.is_defined = True

    def push(self) -> None:
        """Sends the pushes that have not been acknowledged."""

        def attempt() -> bool:
            if (reply := self.shop.send(self.daemon, self.acknowledged)).status != 200:
                raise DaemonError(reply)
            return True

        while self.acknowledged < len(self.shop.pushes):
            self.insist(attempt, "a push to be taken")
            self.acknowledged += 1

    def _end_of(self, update_id: str) -> Json:
        def attempt() -> Json | None:
            update = self.pipeline.get(update_id, wait="1s")
            return update if "end_time" in update else None

        return self.insist(attempt, "an update to end")

    def update(self, **request: object) -> Json:
        """Lets a running update end, and then starts updates until one completes."""

        def attempt() -> Json | None:
            for earlier in self.daemon.call("GET", f"{self.pipeline.route}/updates", max_results=1)[
                "updates"
            ]:
                self._end_of(earlier["update_id"])
            update = self._end_of(self.pipeline.start(**request))
            if update["state"] != "COMPLETED":
                raise DaemonError(update.get("errors"))
            return update

        return self.insist(attempt, "an update to complete")

    def await_publication(self) -> None:
        def is_published() -> bool:
            # Vacuum may take a file from under the reader.
            with suppress(Exception):
                return published(self.daemon.data) == self.shop.expected()
            time.sleep(0.1)
            return False

        self.insist(is_published, "the tables to be as expected")

    def events(self) -> list[Json]:
        route = f"{self.pipeline.route}/events"
        return self.insist(lambda: self.daemon.call("GET", route, max_results=250), "the events")["events"]

    def acts(self) -> list[Callable[[], object]]:
        """The story that the sweeps interrupt. Compaction, checkpoints and vacuum fall due on the way."""

        def load() -> None:
            self.shop.add_file()
            self.define()
            self.push()
            self.update()

        def push() -> None:
            self.shop.add_push()
            self.push()
            self.update()

        def land() -> None:
            self.shop.add_file()
            self.update()

        return [load, push, land, lambda: self.update(full_refresh=True)]


def recover(shop: Shop, image: Image, data: Path, is_defined: bool, acknowledged: int) -> None:
    """Catches up in what a crash has left. What the daemon had acknowledged is not sent again."""
    write_image(image, data)
    check_history(data)
    with Shopkeeper(shop, data, workers=1) as keeper:
        keeper.acknowledged = acknowledged
        if not is_defined:
            keeper.define()
        keeper.push()
        keeper.update()
        assert keeper.complaints == []
    shop.check(data)
