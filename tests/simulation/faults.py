"""What goes wrong. Each fault takes the world, and may return what mends it."""

import shutil

from sealmote.home.backup import back_up
from sealmote.observer.dispatch import PROMPT

from .board import Board
from .porch import NAMES
from .timeline import SECOND


def bad_network(world):
    network, chance = world.network, world.chance
    network.loss, network.repetition = chance.choice([0, 0.1, 0.5]), chance.choice([0, 0.3])
    network.most_delay = chance.choice([0, 3, 30]) * SECOND
    return network.mend


def outage(world):
    world.network.is_down = True
    return world.network.mend


def replay(world):
    world.network.replay(world.any_board().name)


def order_given(world):
    world.porch.give(world.chance.choice(NAMES))


def order_held_back(world):
    """The broker keeps the next ACK for a while, and the node may not live to confirm it."""
    node = world.chance.choice(NAMES)
    world.porch.give(node)
    world.network.hold_next_ack(node, world.chance.choice([0, 1, 1.9, 3, 40]) * SECOND)
    if world.chance.random() < 0.5:
        board = next(board for board in world.boards if board.name == node)
        board.loses_power_after_an_order = True


def update_given(world):
    world.updates.give(world.any_board().name, new_key=world.chance.random() < 0.3)


def wrong_update_given(world):
    world.updates.give(world.any_board().name, is_wrong=True, new_key=world.chance.random() < 0.3)


def prompts_forged(world):
    for _ in range(20):
        world.network.down(world.any_board().name, PROMPT)


def power_cut(world):
    board = world.any_board()
    board.switch_off()
    return lambda: board in world.boards and board.switch_on()


def board_imaged(world):
    board = world.any_board()
    world.images.append((board, board.files))


def board_restored(world):
    board, files = world.chance.choice(world.images)
    if board in world.boards:
        board.switch_off()
        board.files, board.has_stopped = files, False
        world.network.answers_from_memory = True
        board.switch_on()


def board_cloned(world):
    original, files = world.chance.choice(world.images)
    clone = Board(world, original.name, files, original.has_randomness)
    world.boards.append(clone)
    clone.switch_on()
    return lambda: world.remove(clone)


def board_flashed(world):
    world.flash(world.any_board())


def counter_near_its_end(world):
    """The 16 bits of a session's frames."""
    if sender := world.any_board().sender:
        sender._counter = max(sender._counter, 59_990)


def sessions_near_their_end(world):
    """The 32 bits of a key's session numbers. It stops within a few boots, until it is flashed."""
    board = world.any_board()
    world.flash(board, reserved=2**32 - 4 * 4096)
    return lambda: board in world.boards and board.has_stopped and world.flash(board)


def observer_stopped(world):
    world.host.stop()
    return world.host.start


def observer_killed(world):
    world.host.dies = world.chance.choice(["before the commit", "before the ACKs"])
    return world.host.start


def computer_restarted(world):
    world.host.kill()
    world.timeline.booted_at = world.timeline.now
    return world.host.start


def disk_full(world):
    world.host.disk_is_full = True
    return lambda: setattr(world.host, "disk_is_full", False)


def clock_stepped(world):
    steps_s = [0, -3600, 3600, -30 * 86_400, 365 * 86_400, -world.timeline.now // SECOND]
    world.timeline.error = world.chance.choice(steps_s) * SECOND


def store_summarised(world):
    world.host.summarise()


def home_backed_up(world):
    shutil.rmtree(world.backup.folder, ignore_errors=True)
    back_up(world.home, world.backup.folder)


def store_restored(world):
    """The user gives up what was stored since the backup, and nothing more."""
    home, ledger = world.home, world.ledger
    world.host.kill()
    before = ledger.check(home.store_file)
    for file in home.folder.glob("store.sqlite*"):
        file.unlink()
    # Or else it is gone for good. A backup that was taken while it was gone has none.
    if world.chance.random() < 0.7 and world.backup.store_file.exists():
        shutil.copy(world.backup.store_file, home.store_file)
    ledger.given_up |= before - ledger.stored(home.store_file)
    return world.host.start


def keys_restored(world):
    world.host.stop()
    shutil.copytree(world.backup.keys_folder, world.home.keys_folder, dirs_exist_ok=True)
    world.host.start()
    return world.flash_the_refused


# With how often each strikes.
FAULTS = {
    bad_network: 6,
    outage: 2,
    replay: 6,
    order_given: 10,
    order_held_back: 6,
    update_given: 4,
    wrong_update_given: 1,
    prompts_forged: 1,
    power_cut: 5,
    board_imaged: 4,
    board_restored: 4,
    board_cloned: 2,
    board_flashed: 1,
    counter_near_its_end: 2,
    sessions_near_their_end: 1,
    observer_stopped: 1,
    observer_killed: 4,
    computer_restarted: 1,
    disk_full: 2,
    clock_stepped: 3,
    store_summarised: 6,
    home_backed_up: 1,
    store_restored: 1,
    keys_restored: 1,
}
