"""A main.py of your own: one task blinks a lamp on GPIO 2, and another keeps the node going."""

import asyncio

from machine import Pin

import sealnode

node, lamp = sealnode.connect(), Pin(2, Pin.OUT)
state = {"period_s": 1.0, "blinks": 0}
node.sensor("blinks", lambda: state["blinks"])
node.number("period", lambda s: state.update(period_s=s), 0.1, 10, 0.1, unit="s", initial=1)


async def blink() -> None:
    while True:
        lamp.value(not lamp.value())
        state["blinks"] += 1
        await asyncio.sleep(state["period_s"])


async def report() -> None:
    while True:
        node.step()
        await asyncio.sleep(0.02)


async def main() -> None:
    await asyncio.gather(blink(), report())


asyncio.run(main())
