"""`sealmote flash`: from a board on a serial port to a node that reports."""
