"""A performer and a desk at once: sends frames over UDP, and times what comes back."""

import socket
import time
from collections import defaultdict
from select import select

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg


def frame_to_cue_ms(rows, inlet, outlet):
    """By OSC address."""
    packets, delays = [build_msg("/wek/inputs", row).dgram for row in rows.tolist()], defaultdict(list)
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", outlet))
        began_s = time.perf_counter()
        for number, packet in enumerate(packets, 1):
            sent_s = time.perf_counter()
            udp.sendto(packet, ("127.0.0.1", inlet))
            while select([udp], [], [], max(0, began_s + number / 30 - time.perf_counter()))[0]:
                reply, delay_ms = udp.recv(4096), 1000 * (time.perf_counter() - sent_s)
                delays[OscMessage(reply).address].append(delay_ms)
    return dict(delays)


def echo(inlet, outlet):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", inlet))
        while True:
            udp.sendto(udp.recv(4096), ("127.0.0.1", outlet))
