"""One installed plugin: its schemas, and the processes that run it."""

from __future__ import annotations

import os
import re
from binascii import crc32
from contextlib import suppress
from threading import Lock, RLock, Thread

import msgspec

from language.addresses import ProviderSource
from language.diagnostics import EngineError, error
from providers.contract import Call
from providers.plugin import cache, messages
from providers.plugin.answers import checked
from providers.plugin.channel import Channel, Unimplemented
from providers.plugin.schemas import Answers, Description

# Variables by which plugins switch parts of their schemas on, such as ARM_FIVEPOINTZERO_BETA.
_SWITCHES = re.compile("^TF_X_|_BETA|EXPERIMENT")


class Plugin:
    """A process holds one configuration. The first serves everything that needs none, and the first to be configured.

    `digest` identifies the plugin's files. Without one, its schemas are never cached.
    """

    def __init__(self, source: ProviderSource, executable: str, digest: str, folder: str) -> None:
        self.source = source
        self._executable = executable
        self._digest = digest
        self._folder = folder
        self._channels: list[Channel] = []
        self._unconfigured: Channel | None = None
        self._asked: set[Channel] = set()
        self._description: Description | None = None
        self._closed = False
        self._starting = Lock()
        self._describing = RLock()

    def start(self) -> None:
        """Get the process and the schemas ready in the background. A failure shows when they are needed."""

        def warm_up() -> None:
            with suppress(EngineError):
                self._ready(channel)
                channel.connect()

        channel = self._any_channel()
        Thread(target=warm_up, daemon=True).start()

    def description(self) -> Description:
        if self._description is None:
            with self._describing:
                self._description = self._description or Description(self._cached_answers() or self._ask())
        return self._description

    def shared_channel(self) -> Channel:
        """For the calls that need no configuration."""
        return self._ready(self._any_channel())

    def own_channel(self) -> Channel:
        """A process that nobody has configured, and nobody else will."""
        with self._starting:
            channel, self._unconfigured = self._unconfigured or self._launch(), None
        return self._ready(channel)

    def retire(self, channel: Channel) -> None:
        """End a process from `own_channel`, unless it is also the shared one."""
        with self._starting:
            if channel not in self._channels[1:]:
                return
            self._channels.remove(channel)
        channel.close()

    def close(self) -> None:
        with self._starting:
            channels, self._channels, self._unconfigured, self._closed = self._channels, [], None, True
        for channel in channels:
            channel.close()

    def _launch(self) -> Channel:
        if self._closed:
            raise error(f"The plugin {self.source} has been closed")
        self._channels.append(Channel(self.source, self._executable, self._folder))
        return self._channels[-1]

    def _any_channel(self) -> Channel:
        with self._starting:
            if not self._channels:
                self._unconfigured = self._launch()
            return self._channels[0]

    def _ready(self, channel: Channel) -> Channel:
        if self.description().must_be_asked:
            with self._describing:
                if channel not in self._asked:
                    channel.call(messages.GET_SCHEMA, b"")
                    self._asked.add(channel)
        return channel

    def _cache_key(self) -> str:
        switches = sorted(each for each in os.environ.items() if _SWITCHES.search(each[0]))
        return f"{self._digest}-{crc32(ascii(switches).encode()):08x}"

    def _cached_answers(self) -> Answers | None:
        stored = cache.load("schemas", self._cache_key()) if self._digest else None
        return msgspec.msgpack.decode(stored, type=Answers) if stored else None

    def _ask(self) -> Answers:
        channel = self._any_channel()
        schemas = channel.call(messages.GET_SCHEMA, b"")
        self._asked.add(channel)
        checked(messages.GET_SCHEMA.response.decode(schemas), Call())
        try:
            identities = channel.call(messages.GET_IDENTITY_SCHEMAS, b"")
        except Unimplemented:
            identities = b""
        checked(messages.GET_IDENTITY_SCHEMAS.response.decode(identities), Call())
        answers = Answers(channel.protocol, schemas, identities)
        if self._digest:
            cache.store("schemas", self._cache_key(), msgspec.msgpack.encode(answers))
        return answers
