import asyncio
import random
from contextlib import closing, suppress

import pytest

from sealmote.demo.lossy_link import LossyLink
from support.commands import reserved_port


async def echo(reader, writer):
    writer.write(await reader.read())
    writer.close()


def test_bytes_stay_in_order_when_the_delay_falls():
    sent = random.Random(1).randbytes(2_000_000)
    passages = []

    async def run():
        async with await asyncio.start_server(echo, "127.0.0.1", 0) as host:
            link = LossyLink(host.sockets[0].getsockname()[1], 0.2, 0, passages.append)
            async with link.serving() as port:
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                writer.write(sent[:10])
                await asyncio.sleep(0.05)
                link.up_s = 0
                writer.write(sent[10:])
                writer.write_eof()
                received = await reader.read()
                writer.close()
                return received

    assert asyncio.run(run()) == sent
    assert {passage.upward for passage in passages} == {True, False}


def test_a_node_is_cut_off_when_the_host_is_absent():
    async def run():
        async with LossyLink(reserved_port()).serving() as port:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            received = await reader.read()
            writer.close()
            return received

    assert asyncio.run(run()) == b""


@pytest.mark.parametrize("fault", ["loss", "outage"])
def test_nothing_passes_during_a_fault_and_all_does_after_it(fault):
    async def echoed(port):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer), suppress(OSError):
            writer.write(b"reading")
            writer.write_eof()
            return await reader.read()

    async def run():
        async with await asyncio.start_server(echo, "127.0.0.1", 0) as host:
            link, answers = LossyLink(host.sockets[0].getsockname()[1]), []
            async with link.serving() as port:
                for on in (True, False):
                    link.loss = on and fault == "loss"
                    link.set_outage(on and fault == "outage")
                    answers.append(await echoed(port) or b"")
            return answers

    assert asyncio.run(run()) == [b"", b"reading"]
