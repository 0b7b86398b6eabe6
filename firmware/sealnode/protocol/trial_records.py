"""What only a lab node sends or reads. Each name in a module costs heap, so these stand apart."""

from sealnode import const

# In HELLO
TRIAL = const(0x03)  # the id of the cell that this boot runs
RESULT = const(0x04)  # of the trial before this boot
RESULT_FIELDS = ">IBI"  # its id, its outcome, readings taken
DONE = const(0)
FAILED = const(1)
REFUSED = const(2)
# Of records.CELL: id; profile, transport, agreement, curve, cipher; interval ms, payload bytes,
# CPU MHz, duration ms
CELL_FIELDS = ">IBBBBBIHHI"
# These share the profile's byte, so that a node which does not know them refuses the cell.
SAVES_POWER = const(0x10)
SAVES_NO_POWER = const(0x20)
SLEEPS = const(0x40)
