"""A round-robin TCP proxy on loopback."""

import asyncio
from contextlib import asynccontextmanager, suppress
from itertools import count


class Proxy:
    def __init__(self):
        self.url = ""
        self.ports = []
        self.routed = []
        """Each connection's first request line, with the port that got it."""
        self._turns = count()

    def port_of(self, request):
        """Where the latest connection that began with this text went."""
        return next(port for line, port in reversed(self.routed) if line.startswith(request))

    async def relay(self, reader, writer):
        try:
            # A browser opens spare connections, which must not use up a turn.
            if line := await reader.readline():
                upstream_reader, upstream = await self._connect(line.decode())
                upstream.write(line)
                await asyncio.gather(_pipe(reader, upstream), _pipe(upstream_reader, writer))
        except ConnectionError:
            pass
        finally:
            writer.close()

    async def _connect(self, line):
        turn = next(self._turns) % len(self.ports)
        for port in self.ports[turn:] + self.ports[:turn]:
            with suppress(ConnectionError):  # as any proxy does, pass over a process that is down
                streams = await asyncio.open_connection("127.0.0.1", port)
                self.routed.append((line, port))
                return streams
        raise ConnectionRefusedError


async def _pipe(reader, writer):
    try:
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()


@asynccontextmanager
async def round_robin():
    proxy, relays = Proxy(), []
    listener = await asyncio.start_server(
        lambda *streams: relays.append(asyncio.create_task(proxy.relay(*streams))), "127.0.0.1", 0
    )
    proxy.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    try:
        yield proxy
    finally:
        listener.close()
        for relay in relays:
            relay.cancel()
        await asyncio.gather(*relays, return_exceptions=True)
        await listener.wait_closed()
