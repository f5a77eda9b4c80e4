"""The stages that link sequences: endings, identical runs, hyphenated words and names."""

from sts_spark.analysis.aligner.board import (
    Board,
    Reason,
    add_candidate,
    is_free,
    link,
    rank_candidates,
    unpack,
)
from sts_spark.analysis.aligner.occurrences import BLOCK, Occurrences, Span, search
from sts_spark.analysis.aligner.similarity import same_stem
from sts_spark.analysis.words import LONGEST_NAME
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.ragged import Ragged


@step
def link_endings(board: Board, a: Span, b: Span) -> None:
    """The last tokens if they are the same, or a final . or ! that may have a quote after it."""
    for back_a, back_b in ((1, 1), (2, 1), (1, 2), (2, 2)):
        i, j = a.end - back_a, b.end - back_b
        if i >= a.start and j >= b.start:
            x, y = board.tokens[i], board.tokens[j]
            are_same = back_a + back_b == 2 and x.form == y.form and not x.is_content
            if are_same or (x.ends_sentence and y.ends_sentence):
                link(board, i, j, Reason.ENDING)
                return


@inline
def _continues(tokens: Array, a: Span, b: Span, i: int, j: int) -> bool:
    return is_free(tokens, a, i) and is_free(tokens, b, j) and tokens[i].form == tokens[j].form


@step
def link_identical_runs(board: Board, index: Occurrences, a: Span, b: Span) -> None:
    """Common runs of two or more tokens that hold a content word, longest first."""
    tokens = board.tokens
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if not (tokens[i].is_content and tokens[i].partner < 0):
                continue
            for j in index.found[: search(tokens, index, b, tokens[i].form_stem)]:
                before = after = 0
                while _continues(tokens, a, b, i - before - 1, j - before - 1):
                    before += 1
                    if tokens[i - before].is_content:
                        break  # The run is a candidate from that word.
                else:
                    while _continues(tokens, a, b, i + after, j + after):
                        after += 1
                    if after and before + after >= 2:
                        add_candidate(board, a, b, i - before, j - before, before + after)
        for candidate in board.candidates[: rank_candidates(board)]:
            i, j, length = unpack(candidate, a, b)
            for k in range(length):
                if tokens[i + k].partner < 0 and tokens[j + k].partner < 0:
                    link(board, i + k, j + k, Reason.IDENTICAL_RUN)


@step
def link_hyphenated(
    board: Board, index: Occurrences, parts: Ragged, a: Span, b: Span, shortest: int
) -> None:
    """A hyphenated word of `a` to at least `shortest` of its parts, in a row in `b`."""
    tokens = board.tokens
    for i in range(a.start, a.end):
        if not (tokens[i].is_hyphenated and tokens[i].partner < 0):
            continue
        first, end = parts.offsets[tokens[i].form], parts.offsets[tokens[i].form + 1]
        for part in range(first, end):
            for j in index.found[: search(tokens, index, b, parts.values[part])]:
                length = 1
                while (
                    part + length < end
                    and is_free(tokens, b, j + length)
                    and tokens[j + length].form_stem == parts.values[part + length]
                ):
                    length += 1
                if length >= shortest and (length > 1 or tokens[j].is_content):
                    for k in range(length):
                        link(board, i, j + k, Reason.HYPHENATION)
                    break


@step
def link_acronyms(board: Board, index: Occurrences, a: Span, b: Span) -> None:
    """Each word of a name in `a` to the acronym in `b` that spells its initials."""
    for i in range(a.start, a.end):
        name = board.tokens[i]
        if 1 < name.name_length <= LONGEST_NAME and name.partner < 0:
            for j in index.found[: search(board.tokens, index, b, name.initials_stem)]:
                if board.tokens[j].is_acronym:
                    for k in range(name.name_length):
                        link(board, i + k, j, Reason.ACRONYM)
                    break


@step
def link_fuller_names(board: Board, a: Span) -> None:
    """Where all of a name in `a` is linked into a longer one, link that one's other words too.

    Only proper words take part: "Doyle" stands for "Timothy Doyle", but not for "Chief".
    """
    tokens = board.tokens
    for i in range(a.start, a.end):
        length, start = tokens[i].name_length, tokens[i].partner
        if not length or start < 0 or tokens[start].name_type != tokens[i].name_type:
            continue
        while not tokens[start].name_length and start > tokens[i].partner - LONGEST_NAME:
            start -= 1
        end = start + tokens[start].name_length
        is_within = length < end - start <= LONGEST_NAME
        for k in range(i, i + length):
            partner = tokens[k].partner
            is_within = is_within and start <= partner < end and tokens[k].is_proper
            is_within = is_within and same_stem(tokens[k], tokens[partner])
        for j in range(start, end):
            if is_within and tokens[j].partner < 0 and tokens[j].is_proper:
                for k in range(i, i + length):
                    link(board, k, j, Reason.NAME)
