"""The longest run that two sequences share, in linear time, by a suffix automaton of the first."""

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.int_map import EMPTY, int_map, slot_for
from sts_spark.kernels.ragged import Ragged, span

_STATE = record_type(int32="length suffix first_edge")
_EDGE = record_type(int32="slot next")
_SYMBOL_BITS = 32


def longest_common_runs(sides: Ragged) -> Array:
    """Of lists 0 and 1, of lists 2 and 3, and so on."""
    longest = int(sides.lengths.max(initial=0))
    runs = np.zeros(sides.size // 2, np.int64)
    states, edges = np.empty(2 * longest + 1, _STATE), np.empty(3 * longest, _EDGE)
    _longest_common_runs(sides, states, edges, int_map(len(edges)), runs)
    return runs


@inline
def _move(moves: Array, state: int, symbol: int) -> np.uint64:
    return slot_for(moves, (state << _SYMBOL_BITS) | symbol)


@inline
def _add_edge(
    states: Array, edges: Array, moves: Array, state: int, symbol: int, target: int, count: int
) -> int:
    slot = _move(moves, state, symbol)
    moves[slot].key = (state << _SYMBOL_BITS) | symbol
    moves[slot].value = target
    edges[count].slot = slot
    edges[count].next = states[state].first_edge
    states[state].first_edge = count
    return count + 1


@inline
def _add_state(states: Array, state: int, length: int, suffix: int) -> int:
    states[state].length = length
    states[state].suffix = suffix
    states[state].first_edge = -1
    return state + 1


@step
def _build(symbols: Array, states: Array, edges: Array, moves: Array) -> int:
    """Returns the number of edges."""
    last = edge_count = 0
    state_count = _add_state(states, 0, 0, -1)
    for symbol in symbols:
        state, last = last, state_count
        state_count = _add_state(states, last, states[state].length + 1, 0)
        while state >= 0 and moves[_move(moves, state, symbol)].key == EMPTY:
            edge_count = _add_edge(states, edges, moves, state, symbol, last, edge_count)
            state = states[state].suffix
        if state < 0:
            continue
        target = states[last].suffix = moves[_move(moves, state, symbol)].value
        if states[target].length > states[state].length + 1:
            clone, edge = state_count, states[target].first_edge
            state_count = _add_state(states, clone, states[state].length + 1, states[target].suffix)
            while edge >= 0:
                move = moves[edges[edge].slot]
                label = move.key & ((1 << _SYMBOL_BITS) - 1)
                edge_count = _add_edge(states, edges, moves, clone, label, move.value, edge_count)
                edge = edges[edge].next
            while state >= 0 and moves[_move(moves, state, symbol)].value == target:
                moves[_move(moves, state, symbol)].value = clone
                state = states[state].suffix
            states[target].suffix = states[last].suffix = clone
    return edge_count


@kernel
def _longest_common_runs(
    sides: Ragged, states: Array, edges: Array, moves: Array, runs: Array
) -> None:
    for pair in range(len(runs)):
        first = sides.values[sides.offsets[2 * pair] : sides.offsets[2 * pair + 1]]
        edge_count = _build(first, states, edges, moves)
        state = length = 0
        for i in span(sides.offsets, 2 * pair + 1):
            while state > 0 and moves[_move(moves, state, sides.values[i])].key == EMPTY:
                state = states[state].suffix
                length = states[state].length
            target = moves[_move(moves, state, sides.values[i])].value
            if target != EMPTY:
                state = target
                length += 1
            runs[pair] = max(runs[pair], length)
        for edge in edges[:edge_count]:
            moves[edge.slot].key = moves[edge.slot].value = EMPTY
