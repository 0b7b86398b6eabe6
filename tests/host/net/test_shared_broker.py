"""Homes that share a broker, with the same names for their nodes."""

import asyncio
from contextlib import AsyncExitStack

from sealmote.home.folder import Home
from sealmote.lab.bench.load.fleet import Fleet, enrol
from sealmote.net.broker import own_broker
from sealmote.observer.service import observing
from sealmote.store import database

# The last two lie under the first's topics for node-0, and so under its wildcard's first levels.
PREFIXES = "town", "village", "town/node-0", "town/node-0/up"
NAMES = "node-0", "node-1"


async def share(folder):
    async with AsyncExitStack() as stack:
        broker = await stack.enter_async_context(own_broker("127.0.0.1", 0))
        homes = {}
        for number, prefix in enumerate(PREFIXES):
            settings = f'prefix = "{prefix}"\n[broker]\nhost = "127.0.0.1"\nport = {broker.port}\n'
            home = Home.create(folder / str(number), settings)
            homes[home] = enrol(home, len(NAMES), 0.02)
            await stack.enter_async_context(observing(home, prefix, broker))
        return await asyncio.to_thread(together, homes)


def together(homes):
    """Returns what each home's nodes took, and how many frames they refused."""
    fleets = {home: Fleet(home, keys) for home, keys in homes.items()}
    # Each home takes a different number of readings, and all stay connected throughout.
    for number, fleet in enumerate(fleets.values(), 1):
        assert fleet.run(120, fleet.delivery_of([10 * number] * len(NAMES)))
        fleet.stop_sampling()
        assert fleet.run(120, fleet.is_drained)
    for fleet in fleets.values():
        fleet.run(0.05)
    found = {
        home: (dict(zip(NAMES, fleet.taken(), strict=True)), fleet.rejected())
        for home, fleet in fleets.items()
    }
    for fleet in fleets.values():
        fleet.close()
    return found


def test_each_home_hears_only_its_own_nodes(tmp_path):
    for home, (taken, refused_by_nodes) in asyncio.run(share(tmp_path)).items():
        with database.reading(home.store_file) as db:
            query = "SELECT node, count(*) FROM readings JOIN boots ON id = boot_id GROUP BY node"
            assert dict(db.execute(query)) == taken
            # Another home's frame could not be opened, so it would be counted here.
            assert db.execute("SELECT * FROM rejections").fetchall() == []
        assert refused_by_nodes == 0
