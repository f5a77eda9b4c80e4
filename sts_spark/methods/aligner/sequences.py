"""The stages that link sequences: endings, identical runs, hyphenated words and names."""

from sts_spark.compiled import inline
from sts_spark.methods.aligner.board import (
    BLOCK,
    Board,
    Reason,
    Span,
    is_free,
    link,
    propose,
    rank,
    search,
    unpack,
)
from sts_spark.methods.aligner.words import LONGEST_NAME, Words, same_stem


@inline
def link_endings(words: Words, board: Board, a: Span, b: Span) -> None:
    """The last tokens if they are the same, or a final . or ! that may have a quote after it."""
    for back_a, back_b in ((1, 1), (2, 1), (1, 2), (2, 2)):
        i, j = a.end - back_a, b.end - back_b
        if i >= a.start and j >= b.start:
            are_same = back_a + back_b == 2 and words.tokens[i].form == words.tokens[j].form
            if (words.tokens[i].ends_sentence and words.tokens[j].ends_sentence) or (
                are_same and not words.tokens[i].is_content
            ):
                link(board, i, j, Reason.ENDING)
                return


@inline
def _continues(words: Words, board: Board, a: Span, b: Span, i: int, j: int) -> bool:
    both_free = is_free(board, a, i) and is_free(board, b, j)
    return bool(both_free and words.tokens[i].form == words.tokens[j].form)


@inline
def link_identical_runs(words: Words, board: Board, a: Span, b: Span) -> None:
    """Common runs of two or more tokens that hold a content word, longest first."""
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if not (words.tokens[i].is_content and is_free(board, a, i)):
                continue
            for j in board.found[: search(board, b, words.tokens[i].form_stem)]:
                before = after = 0
                while _continues(words, board, a, b, i - before - 1, j - before - 1):
                    before += 1
                    if words.tokens[i - before].is_content:
                        break  # The run was proposed from that word.
                else:
                    while _continues(words, board, a, b, i + after, j + after):
                        after += 1
                    if after and before + after >= 2:
                        propose(board, a, b, i - before, j - before, before + after)
        for proposal in board.proposals[: rank(board)]:
            i, j, length = unpack(proposal, a, b)
            for k in range(length):
                if is_free(board, a, i + k) and is_free(board, b, j + k):
                    link(board, i + k, j + k, Reason.IDENTICAL_RUN)


@inline
def link_hyphenated(words: Words, board: Board, a: Span, b: Span, shortest: int) -> None:
    """A hyphenated word of `a` to at least `shortest` of its parts, in a row in `b`."""
    parts = words.hyphen_parts
    for i in range(a.start, a.end):
        if not (words.tokens[i].is_hyphenated and is_free(board, a, i)):
            continue
        first, end = parts.offsets[words.tokens[i].form], parts.offsets[words.tokens[i].form + 1]
        for part in range(first, end):
            for j in board.found[: search(board, b, parts.values[part])]:
                length = 1
                while (
                    part + length < end
                    and is_free(board, b, j + length)
                    and words.tokens[j + length].form_stem == parts.values[part + length]
                ):
                    length += 1
                if length >= shortest and (length > 1 or words.tokens[j].is_content):
                    for k in range(length):
                        link(board, i, j + k, Reason.HYPHENATION)
                    break


@inline
def link_acronyms(words: Words, board: Board, a: Span, b: Span) -> None:
    """Each word of a name in `a` to the acronym in `b` that spells its initials."""
    for i in range(a.start, a.end):
        name = words.tokens[i]
        if 1 < name.name_length <= LONGEST_NAME and is_free(board, a, i):
            for j in board.found[: search(board, b, name.initials_stem)]:
                if words.tokens[j].is_acronym:
                    for k in range(name.name_length):
                        link(board, i + k, j, Reason.ACRONYM)
                    break


@inline
def link_fuller_names(words: Words, board: Board, a: Span, b: Span) -> None:
    """Where all of a name in `a` is linked into a longer one, link that one's other words too.

    Only proper words take part: "Doyle" stands for "Timothy Doyle", but not for "Chief".
    """
    for i in range(a.start, a.end):
        length, start = words.tokens[i].name_length, board.partners[i]
        if not length or start < 0 or words.tokens[start].name_type != words.tokens[i].name_type:
            continue
        while not words.tokens[start].name_length and start > board.partners[i] - LONGEST_NAME:
            start -= 1
        end = start + words.tokens[start].name_length
        is_within = length < end - start <= LONGEST_NAME
        for k in range(i, i + length):
            partner = board.partners[k]
            is_within = is_within and start <= partner < end and same_stem(words, k, partner)
            is_within = is_within and words.tokens[k].is_proper
        for j in range(start, end):
            if is_within and is_free(board, b, j) and words.tokens[j].is_proper:
                for k in range(i, i + length):
                    link(board, k, j, Reason.NAME)
