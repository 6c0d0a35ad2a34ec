"""Shaped by bleak 3, with two Myo armbands and a stranger's device in range."""

import asyncio
from itertools import count
from types import SimpleNamespace as Fields

import numpy as np
import stand_in


class BleakError(Exception):
    pass


exc = Fields(BleakError=BleakError)
_UUID = "d506{}-a904-deb9-4748-2c7f4a124842"
_ARMS = {"band A": 2, "band B": 1}  # The one that is found first is on the left.


class BleakScanner:
    @classmethod
    async def find_device_by_filter(cls, filterfunc, timeout=10.0):
        for address in () if stand_in.is_unplugged() else ("headphones", *_ARMS):
            if filterfunc(
                device := Fields(address=address),
                Fields(service_uuids=[_UUID.format("0001")] * (address in _ARMS)),
            ):
                return device
        await asyncio.sleep(min(timeout, 0.2))
        return None


class BleakClient:
    def __init__(self, device):
        self._address, self._callbacks, self.is_connected = device.address, {}, False

    async def connect(self):
        self.is_connected = True

    async def disconnect(self):
        self.is_connected = False

    async def start_notify(self, characteristic, callback):
        self._callbacks[characteristic] = callback

    async def write_gatt_char(self, characteristic, data, response=None):
        stand_in.note(f"{self._address} {data.hex()}")
        if characteristic == _UUID.format("0401") and data[:2] == b"\x01\x03":
            self._streaming = asyncio.create_task(self._stream())

    def _notify(self, number, data):
        self._callbacks[_UUID.format(number)](None, bytearray(data))

    async def _stream(self):
        self._notify("0103", [1, _ARMS[self._address], 1, 0, 0, 0])
        began_s = asyncio.get_running_loop().time()
        for packet in count():
            if packet % 3 == 0:  # Packets come in bursts.
                await asyncio.sleep(began_s + (packet + 3) / 100 - asyncio.get_running_loop().time())
                self.is_connected &= not stand_in.is_unplugged()
            if not self.is_connected:
                return
            samples = [
                stand_in.row("emg", 2 * packet + n) * (1 if self._address == "band B" else -1) for n in (0, 1)
            ]
            self._notify(f"0{packet % 4 + 1}05", np.array(samples).clip(-127, 127).astype(np.int8).tobytes())
            if packet % 2 == 0:
                scaled = stand_in.row("imu", packet // 2) * np.repeat([16384, 2048, 16], [4, 3, 3])
                self._notify("0402", scaled.round().astype("<i2").tobytes())
