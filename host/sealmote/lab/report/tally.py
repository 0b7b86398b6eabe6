"""Adds up one cell's messages as they stream past."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...store.measured import Messages, Span
from ..power.samples import Floats
from .results import DELAYS, LEVELS, Point, Sizes, Summary
from .statistics import Distribution, difference

_CARRIED = ("frame_bytes", "envelope_bytes", "ack_bytes", "ack_envelope_bytes")
_SIZES = ("payload_bytes", *_CARRIED, "handshake_bytes")
BINS = 240


def bin_us(span: Span) -> int:
    """So that a series covers it in BINS bins."""
    return max(0, span.ended_at - span.started_at) // BINS + 1


@dataclass
class Sum:
    count: int = 0
    total: float = 0.0

    def add(self, values: Floats, counts: Floats) -> None:
        self.count += int(counts.sum())
        self.total += float((values * counts).sum())

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count else None


class Tally:
    def __init__(self, profile: str, agreement: str | None, span: Span) -> None:
        self._plain = profile == "plain"
        self._ephemeral = agreement == "ephemeral"
        self._span = span
        self.messages = self.readings = self.resends = self.handshakes = 0
        self._delays = {name: Distribution() for name in DELAYS}
        self._blocks: dict[str, dict[int, Sum]] = {name: defaultdict(Sum) for name in DELAYS}
        self._sums = {name: Sum() for name in (*_SIZES, "transport_bound")}
        self._bin_counts, self._bin_totals = np.zeros(BINS), np.zeros(BINS)
        self._bin_least, self._bin_most = np.full(BINS, np.inf), np.full(BINS, -np.inf)

    def add(self, messages: Messages, block: int | None) -> None:
        readings = messages["readings"]
        once = np.ones_like(readings)
        self.messages += len(readings)
        self.readings += int(readings.sum())
        self.resends += int(messages["resend"].sum())
        unkeyed = np.isnan(messages["node_key"]) & np.isnan(messages["observer_key"])
        self.handshakes += int((~(unkeyed & np.isnan(messages["handshake_bytes"]))).sum())
        for name, total in self._sums.items():
            known = ~np.isnan(messages[name])
            total.add(messages[name][known], once[known])
        for name, distribution in self._delays.items():
            is_total = name == "total"
            values = self._total(messages, unkeyed) if is_total else messages[name]
            known = ~np.isnan(values)
            if not known.any():
                continue
            values, counts = values[known], (readings if is_total else once)[known]
            distribution.add(values, counts)
            if block is not None:
                self._blocks[name][block].add(values, counts)
            if is_total:
                self._bin(messages["received_at"][known], values, counts)

    def summary(self, name: str, control: "Tally | None") -> Summary | None:
        found = self._delays[name]
        if not found.count:
            return None
        means = self._block_means(name)
        median, p95, p99 = found.quantiles((0.5, 0.95, 0.99))
        return Summary(
            count=found.count,
            mean_us=found.mean,
            sd_us=found.sd,
            median_us=median,
            p95_us=p95,
            p99_us=p99,
            quantiles_us=found.quantiles(LEVELS),
            block_means_us=means,
            difference_us=difference(means, control._block_means(name)) if control else None,
        )

    def sizes(self) -> Sizes:
        means = {name: self._sums[name].mean for name in _SIZES}
        sent = None
        if means["frame_bytes"] is not None and means["envelope_bytes"] is not None:
            sent = sum(self._sums[name].total for name in (*_CARRIED, "handshake_bytes"))
            sent /= self.messages
        return Sizes(**means, sent_bytes=sent)

    def transport_bound_us(self) -> float | None:
        return self._sums["transport_bound"].mean

    def busy_us(self) -> float | None:
        key, encrypt = self._delays["node_key"], self._delays["encrypt"]
        if not encrypt.count:
            return None
        return (key.mean * key.count + encrypt.mean * self.messages) / self.readings

    def series(self) -> list[Point]:
        width = bin_us(self._span)
        return [
            Point(
                middle_at=self._span.started_at + index * width + width // 2,
                count=int(count),
                mean_us=float(self._bin_totals[index] / count),
                least_us=float(self._bin_least[index]),
                most_us=float(self._bin_most[index]),
            )
            for index, count in enumerate(self._bin_counts)
            if count
        ]

    def _total(self, messages: Messages, unkeyed: NDArray[np.bool_]) -> Floats:
        """For each reading of a message. It is missing where one of its parts is."""
        if self._plain:
            return messages["transport"]
        ends = np.stack((messages["node_key"], messages["observer_key"]))
        # Under a static key, each end pays only on the message where it made one.
        keys = np.where(unkeyed, 0, ends.sum(axis=0)) if self._ephemeral else np.nansum(ends, 0)
        path = messages["encrypt"] + messages["transport"] + messages["decrypt"]
        total: Floats = path + keys / messages["readings"]
        return total

    def _block_means(self, name: str) -> dict[int, float]:
        return {block: s.total / s.count for block, s in sorted(self._blocks[name].items())}

    def _bin(self, times: Floats, values: Floats, counts: Floats) -> None:
        places = (times - self._span.started_at) // bin_us(self._span)
        bins = places.clip(0, BINS - 1).astype(np.intp)
        self._bin_counts += np.bincount(bins, counts, BINS)
        self._bin_totals += np.bincount(bins, values * counts, BINS)
        np.minimum.at(self._bin_least, bins, values)
        np.maximum.at(self._bin_most, bins, values)
