"""Takes readings on schedule and puts them in the backlog, whatever the network is doing."""

from sealnode.bme280 import BME280

if False:
    from sealnode.boards import Board
    from sealnode.protocol.backlog import Backlog, Values
    from sealnode.settings_types import Settings


class Sampler:
    """An interval of 0 takes each reading as soon as the last is stored.

    `sensor` says where readings come from: "bme280", "bmp280", "simulated", "replay", "missing",
    or "none" on a node that should have none.
    """

    def __init__(self, settings: "Settings", board: "Board", backlog: "Backlog") -> None:
        self._settings = settings
        self._board = board
        self.backlog = backlog
        self._driver: BME280 | None = None
        self.fault = ""
        self._due_ms = board.now_ms()
        self._stop_ms = settings.get("duration_ms")  # by the board's clock
        self._count = settings.get("count")
        self._announcing = settings.get("announce")  # a demo checks the store against these lines
        self._offset_centi_celsius: int = settings["temperature_offset"]
        self.interval_ms: int = settings["interval_ms"]
        self.sensor = "missing"
        self.taken = 0
        self.finished = False

    def poll(self, now_ms: int) -> int:
        """Takes a reading if one is due, and returns how many ms may pass before the next call."""
        if self._stop_ms is not None and now_ms >= self._stop_ms:
            self.finished = True
        if self.finished or (not self.interval_ms and self.backlog.held):
            return 1000
        if now_ms >= self._due_ms:
            self._take(now_ms)
            # The schedule does not drift, and a stall is not made up for with a burst.
            self._due_ms += self.interval_ms
            if self._due_ms <= now_ms:
                self._due_ms = now_ms + (self.interval_ms or (1000 if self.fault else 0))
        return self._due_ms - now_ms

    def postpone(self, until_ms: int) -> None:
        self._due_ms = max(self._due_ms, until_ms)

    def identify(self) -> None:
        """Sets `sensor` without taking a reading."""
        try:
            self._driver = self._driver or self._find()
        except OSError:
            pass

    def _take(self, now_ms: int) -> None:
        if values := self._measure():
            self._keep(now_ms, values)
            self._count_one()

    def _measure(self) -> "Values | None":
        try:
            self._driver = self._driver or self._find()
            values = self._driver.read()
        except EOFError:  # of a replay
            self.finished = True
            return None
        except OSError as error:
            if not self.fault:
                print("sensor:", error)
            self._driver = None
            self.fault = str(error)
            self.sensor = "missing"
            return None
        self.fault = ""
        if not self._offset_centi_celsius or values[0] is None:
            return values
        shifted, humidity = values[0] + self._offset_centi_celsius, values[1]
        if humidity and "humidity_follows_offset" in self._settings:
            from sealnode.humidity import carried

            humidity = carried(humidity, values[0], shifted)
        return shifted, humidity, values[2]

    def _keep(self, now_ms: int, values: "Values") -> None:
        if self._announcing:  # first, so that no reading can be stored before it is announced
            print("took", *values)
        self.backlog.add(now_ms, values)

    def _count_one(self) -> None:
        self.taken += 1
        self.finished = self.taken == self._count

    def _find(self) -> BME280:
        replay = self._settings.get("replay")
        bus = None if replay else self._board.bus()
        if bus:
            driver = BME280(bus, self._board.sleep_ms)
            self.sensor = driver.chip
            return driver
        from sealnode.simulation.chip import Chip

        if replay:
            from sealnode.simulation.replay import Replay

            self._board.model = self._board.model or Chip(Replay(replay))
        else:
            from sealnode.simulation.weather import Weather

            self._board.model = self._board.model or Chip(
                Weather(sum(self._settings["name"].encode()))
            )
        self.sensor = "replay" if replay else "simulated"
        return BME280(self._board.model, lambda ms: None)  # the model has its result at once
