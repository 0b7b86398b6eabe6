"""What node_cost.py sets a node beside: the script that a tutorial gives, with no cryptography.

It runs on the emulated ESP8266. It has the datasheet's formulas in floats, JSON, and QoS 1.
"""

import json
import select
import struct
import sys

from emulator import pause_count, resume_count
from umqtt.simple import MQTTClient

from sealnode.simulation import chip, weather

model = chip.Chip(weather.Weather(1))
main, extra = bytearray(26), bytearray(7)
model.read(0x88, main)
model.read(0xE1, extra)
T1, T2, T3, P1, P2, P3, P4, P5, P6, P7, P8, P9, _, H1 = struct.unpack("<HhhHhhhhhhhhBB", main)
H2, H3, high4, nibbles, high5, H6 = struct.unpack("<hBbBbb", extra)
H4, H5 = high4 * 16 + (nibbles & 15), high5 * 16 + (nibbles >> 4)
data, status = bytearray(8), bytearray(1)


def measure() -> dict[str, float]:
    pause_count()  # the bus is left out, as it is for the node
    model.write(0xF2, 1)
    model.write(0xF4, 0x25)
    model.read(0xF3, status)
    model.read(0xF7, data)
    resume_count()
    raw_p = data[0] << 12 | data[1] << 4 | data[2] >> 4
    raw_t = data[3] << 12 | data[4] << 4 | data[5] >> 4
    raw_h = data[6] << 8 | data[7]
    rise = raw_t / 131072 - T1 / 8192
    fine = (raw_t / 16384 - T1 / 1024) * T2 + rise * rise * T3
    x = fine / 2 - 64000
    offset = (x * x * P6 / 32768 + x * P5 * 2) / 4 + P4 * 65536
    scale = (1 + (P3 * x * x / 524288 + P2 * x) / 524288 / 32768) * P1
    p = (1048576 - raw_p - offset / 4096) * 6250 / scale
    p += (P9 * p * p / 2147483648.0 + p * P8 / 32768 + P7) / 16
    h = fine - 76800
    gain = H2 / 65536 * (1 + H6 / 67108864 * h * (1 + H3 / 67108864 * h))
    h = (raw_h - (H4 * 64 + H5 / 16384 * h)) * gain
    return {"temperature": fine / 5120, "pressure": p / 100, "humidity": h * (1 - H1 * h / 524288)}


def wait_uncounted() -> object:
    pause_count()
    poll.poll()
    resume_count()
    return MQTTClient.wait_msg(client)


with open("node.json") as file:
    settings = json.load(file)
client = MQTTClient("plain", settings["mqtt_host"], settings["mqtt_port"])
client.connect()
client.sock.setsockopt(6, 1, 1)  # TCP_NODELAY, which only shortens the uncounted waits
client.wait_msg = wait_uncounted
poll = select.poll()
poll.register(client.sock, select.POLLIN)
for _ in range(int(sys.argv[1])):
    client.publish(b"home/attic", json.dumps(measure()).encode(), qos=1)
pause_count()
