"""PageRank's steps on one block of a graph. Ranks and sums have a row for each vector."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts, keep_freed_memory
from termsift.graphs.blocks import Outgoing
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.step import power_step
from termsift.graphs.vectors import InLinks, Teleports, in_widths, out_weights_of, places_of


class Progress(NamedTuple):
    """What the driver adds up over the blocks, for each vector."""

    change: Array
    roundings: Array  # of the step that made the ranks
    next_roundings: Array  # of the sums that have just been sent
    products: Array  # of the last moves with each other

    @property
    def moves(self) -> int:
        return int(self.products.shape[1])


@dataclass(frozen=True)
class State:
    """What a block sends to itself."""

    ranks: Array
    change: Array
    roundings: Array
    next_roundings: Array
    moves: tuple[Array, ...]  # in single precision, which is enough to extrapolate by

    @property
    def progress(self) -> Progress:
        moves = np.array(self.moves, float).reshape(len(self.moves), *self.ranks.shape).swapaxes(0, 1)
        return Progress(self.change, self.roundings, self.next_roundings, moves @ moves.swapaxes(1, 2))


@dataclass(frozen=True)
class Message:
    sender: int
    sums: Array
    masses: Array  # the sender's rank in dead ends, and in all nodes
    state: State | None


class Step(NamedTuple):
    """What the driver says of a step. Only a plain power step, which has none of the last three, proves a bound."""

    damping: float
    nodes: int
    own_steps: int = 0  # more steps within the block, which need no shuffle
    moves_kept: int = 0
    take_back: Array | None = None  # how much of each of the last moves to undo, which extrapolates


class Facts(NamedTuple):
    """What the driver needs to know of a block."""

    summary: GraphSummary
    jump_targets: list[str]
    linked: list[str]
    checksum: int


@dataclass(frozen=True)
class Block:
    index: int
    links: InLinks
    cuts: Array
    inboxes: list[Array]  # for each sender, the nodes that its sums are for
    share_per_rank: Array
    additions: Array | None
    teleports: Teleports  # as if the graph had one node, since the block does not know how many it has
    facts: Facts

    @classmethod
    def of(
        cls, index: int, outgoing: Outgoing, routes: dict[int, Texts], problem: PageRankProblem
    ) -> "Block":
        nodes, (source_places, *inboxes) = outgoing.nodes(routes)
        starts, sources, weights = outgoing.links
        links = starts, source_places[sources], weights
        out_weights, additions = out_weights_of([links], nodes.size)
        places = places_of(nodes.to_arrow(), problem.jump_targets)
        teleports = Teleports.of(problem.teleports, places, 1)
        checksum = 0
        for array in (*nodes, *links, *inboxes, *vars(teleports).values()):
            checksum = checksum if array is None else zlib.crc32(array.ravel().data, checksum)

        has_link = (out_weights if weights is None else additions) > 0
        for inbox in inboxes:
            has_link[inbox] = True
        summary = GraphSummary(nodes.size, len(sources), int((out_weights == 0).sum()), outgoing.findings)
        summary.unlinked = nodes.size - int(has_link.sum())
        linked = [
            node for node, place in places_of(nodes.to_arrow(), problem.sought).items() if has_link[place]
        ]
        return cls(
            index,
            links,
            outgoing.cuts,
            inboxes,
            np.divide(1, out_weights, np.zeros(nodes.size), where=out_weights > 0),
            None if weights is None else additions,
            teleports,
            Facts(summary, list(places), linked, checksum),
        )

    def start(self, nodes: int, from_teleports: bool) -> Iterator[tuple[int, Message]]:
        """From the teleport's own nodes, those that it cannot reach stay at exactly 0."""
        ranks = self._jump_shares(nodes)
        if not from_teleports:
            ranks[:] = 1 / nodes
        return self._send(ranks, np.zeros(len(ranks)), np.zeros(len(ranks)), ())

    def step(self, messages: Sequence[Message], step: Step) -> Iterator[tuple[int, Message]]:
        """`messages` has one from each block."""
        keep_freed_memory()
        ordered = sorted(messages, key=lambda message: message.sender)
        own, others = ordered[self.index], [each for each in ordered if each.state is None]
        last, teleport = cast(State, own.state), self._jump_shares(step.nodes)
        from_others = np.zeros_like(last.ranks)
        for message in others:
            self._receive(from_others, message.sender, message.sums)
        other_masses = np.sum([np.zeros_like(own.masses), *(message.masses for message in others)], axis=0)

        def stepped(own_sums: Array, own_masses: Array) -> Array:
            received = self._receive(from_others.copy(), self.index, own_sums)
            dead_ranks, totals = (other_masses + own_masses)[:, :, None]
            return np.asarray(power_step(received, teleport, dead_ranks, step.damping, totals))

        ranks, totals = stepped(own.sums, own.masses), (other_masses + own.masses)[1]
        change = np.abs(ranks - last.ranks).sum(axis=1) / totals
        roundings = (last.next_roundings + 2 * len(ordered) * ranks.sum(axis=1)) / totals
        if not step.own_steps:
            return self._send(ranks / totals[:, None], change, roundings, ())
        for _ in range(step.own_steps):
            ranks = stepped(self._sums(ranks, *self.cuts[self.index : self.index + 2]), self._masses(ranks))
        moves = (*last.moves, (ranks - last.ranks).astype(np.float32))
        if step.take_back is not None:
            # The shares were found for the moves one step ago. A step is linear, so they fit these too.
            for shares, move in zip(step.take_back.T, moves[1:], strict=True):
                ranks -= shares[:, None] * move
            np.maximum(ranks, 0, out=ranks)
        return self._send(ranks, change, roundings, moves[max(0, len(moves) - step.moves_kept) :])

    def _jump_shares(self, nodes: int) -> Array:
        return replace(self.teleports, for_all=self.teleports.for_all / nodes).dense(len(self.share_per_rank))

    def _receive(self, received: Array, sender: int, sums: Array) -> Array:
        for row, own in zip(received, sums, strict=True):
            np.add.at(row, self.inboxes[sender], own)
        return received

    def _sums(self, ranks: Array, first_row: int, end_row: int) -> Array:
        starts, sources, weights = self.links
        sums = np.empty((len(ranks), end_row - first_row))
        for numbers in in_widths(len(ranks)):
            shares = np.multiply(ranks[numbers].T, self.share_per_rank[:, None], order="C")
            sums[numbers] = _kernel.gather((starts[first_row : end_row + 1], sources, weights), shares).T
        return sums

    def _masses(self, ranks: Array) -> Array:
        return np.array([np.compress(self.share_per_rank == 0, ranks, axis=1).sum(axis=1), ranks.sum(axis=1)])

    def _send(
        self, ranks: Array, change: Array, roundings: Array, moves: tuple[Array, ...]
    ) -> Iterator[tuple[int, Message]]:
        sums, masses = self._sums(ranks, 0, self.cuts[-1]), self._masses(ranks)
        upcoming = np.einsum("vn,n->v", sums, np.diff(self.links[0]))
        if self.additions is not None:
            upcoming += np.einsum("vn,n->v", ranks, self.additions)
        state = State(ranks, change, roundings, upcoming, moves)
        for block, (start, end) in enumerate(pairwise(self.cuts)):
            yield (
                block,
                Message(self.index, sums[:, start:end], masses, state if block == self.index else None),
            )
