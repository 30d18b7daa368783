"""Models that users trained. They live in Redis, and take the place of the shipped ones."""

from collections.abc import Callable

from wenliu.core.models.files import Arrays, Model, load_shipped, parse_model, unpack
from wenliu.storage.connection import Store, key
from wenliu.storage.reloadable import Reloadable


class LiveModel(Reloadable[Model]):
    """`current()` is the published model of this name, else the shipped one."""

    def __init__(self, store: Store, name: str, parse: Callable[[Arrays], Model]) -> None:
        self._name = name
        self._parse = parse
        self._key = key("models", name)
        super().__init__(store, key("models", name, "revision"), self._read)

    def publish(self, content: bytes) -> None:
        """Put a packed model in use on every replica. No content brings back the shipped one."""
        if content:
            parse_model(content, self._name, self._parse)
        self._store.set(self._key, content)
        self.announce_and_wait()

    def _read(self) -> Model:
        content = self._store.get(self._key)
        return self._parse(unpack(content) if content else load_shipped(self._name))
