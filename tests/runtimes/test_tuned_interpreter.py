"""Our changes to the ESP8266's interpreter leave Python as it was."""

import subprocess
import sys

import pytest

from support import BUILD

UPSTREAM = BUILD / "src/micropython/tests"
# Their expected output is a pattern, which only MicroPython's own runner matches.
PATTERNS = {"builtin_help.py", "bytes_compare3.py"}


@pytest.mark.slow
def test_it_passes_micropythons_own_tests(emulate):
    passed, failed = 0, []
    for script in sorted([*UPSTREAM.glob("basics/*.py"), *UPSTREAM.glob("stress/*.py")]):
        printed = emulate(script).stdout.replace(b"\r\n", b"\n")
        if script.name in PATTERNS or printed.startswith(b"SKIP"):
            continue
        recorded = script.with_suffix(".py.exp")
        expected = (
            recorded.read_bytes()
            if recorded.exists()
            else subprocess.run([sys.executable, script], capture_output=True).stdout
        )
        if printed == expected:
            passed += 1
        else:
            failed.append(script.name)
    assert failed == []
    assert passed > 500


def test_a_dictionary_agrees_with_a_list_through_growth_and_removal(board):
    """The names are built in, so they are interned, and take the short cut."""
    assert (
        board("""
        import builtins, random
        random.seed(1)
        names = dir(builtins)
        for keys in (names[:5], names[:60], names, names[:20] + list(range(20))):
            table, values = {}, [None] * len(keys)
            for step in range(2000):
                at = random.getrandbits(16) % len(keys)
                assert table.get(keys[at]) == values[at]
                if step % 3:
                    table[keys[at]] = values[at] = step
                else:
                    assert table.pop(keys[at], None) == values[at]
                    values[at] = None
            assert len(table) == len(keys) - values.count(None)
        print(len(names) > 60)
    """)
        == "True"
    )


def test_spare_frames_cost_no_heap_and_survive_no_collection(board):
    lost, total = board("""
        import gc
        def count(depth):
            if depth % 7 == 3:
                gc.collect()
            kept = [depth]
            return depth and count(depth - 1) + count(depth // 40) + kept[0]
        def main():
            gc.collect()
            before = gc.mem_free()
            totals = {count(39) for _ in range(5)}
            gc.collect()
            print(before - gc.mem_free(), *totals)
        main()
    """).split()
    assert int(total) == sum(range(40))
    assert int(lost) < 512


def test_an_ordered_dictionary_that_failed_to_grow_can_be_read(board):
    printed = board("""
        import collections, micropython
        table = collections.OrderedDict()
        micropython.heap_lock()
        try:
            table["print"] = 1
        except MemoryError:
            pass
        micropython.heap_unlock()
        print("print" in table)
    """)
    assert printed == "False"
