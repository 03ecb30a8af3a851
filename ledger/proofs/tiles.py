"""A Merkle tree and its entries as static files, laid out as c2sp.org/tlog-tiles describes."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from ledger.proofs import merkle
from ledger.proofs.errors import ProofError

HEIGHT = 8
WIDTH = 1 << HEIGHT
ENTRIES = "entries"

Read = Callable[[str], bytes | None]
"""Gives a file's bytes, or None if there is no such file."""
Write = Callable[[str, bytes], None]


def tile_path(level: int | str, index: int, width: int = WIDTH) -> str:
    *folders, name = (group.zfill(3) for group in f"{index:,}".split(","))
    path = "/".join(["tile", str(level), *(f"x{folder}" for folder in folders), name])
    return path if width == WIDTH else f"{path}.p/{width}"


def pack_entries(leaves: Sequence[bytes]) -> bytes:
    return b"".join([len(leaf).to_bytes(2) + leaf for leaf in leaves])


def unpack_entries(bundle: bytes) -> list[bytes]:
    leaves: list[bytes] = []
    offset = 0
    while offset < len(bundle) and len(leaves) < WIDTH:
        start = offset + 2
        offset = start + int.from_bytes(bundle[offset:start])
        leaves.append(bundle[start:offset])
    if offset != len(bundle):
        raise ProofError("an entry bundle has the wrong length")
    return leaves


def _levels(size: int) -> range:
    return range((size.bit_length() + HEIGHT - 1) // HEIGHT)


def _edge_root(edge: Sequence[Sequence[bytes]]) -> bytes:
    """The root of a tree from the partial tile of each level, lowest first."""
    below: list[bytes] = []
    for hashes in edge:
        if hashes:
            below = [merkle.root([*hashes, *below])]
    return merkle.root(below)


def superseded_paths(old_size: int, size: int) -> list[str]:
    """The folders of partial tiles that growth from one size to the other has made needless."""
    paths = []
    for level in _levels(old_size):
        index = old_size >> HEIGHT * (level + 1)
        if index < size >> HEIGHT * (level + 1):
            paths.append(f"{tile_path(level, index)}.p")
            if level == 0:
                paths.append(f"{tile_path(ENTRIES, index)}.p")
    return paths


class Tree:
    """Reads a published tree. Whatever it returns has been checked against the root that it was given."""

    def __init__(self, size: int, root: bytes, read: Read) -> None:
        self.size = size
        self._read = read
        self._tile = lru_cache(maxsize=16)(self._checked_tile)
        self.subtree = lru_cache(maxsize=1024)(self._subtree)
        self.edge = [self._stored_tile(level, size >> HEIGHT * (level + 1)) for level in _levels(size)]
        if _edge_root(self.edge) != root:
            raise ProofError("the newest tiles do not match the checkpoint")

    def leaf_hash(self, index: int) -> bytes:
        return self._tile(0, index // WIDTH)[index % WIDTH]

    def bundle(self, index: int) -> list[bytes]:
        """The leaves of one entry bundle."""
        width = self._width(0, index)
        leaves = unpack_entries(self._file(ENTRIES, index, width))[:width] if width else []
        if width and list(map(merkle.leaf_hash, leaves)) != self._tile(0, index):
            raise ProofError(f"{tile_path(ENTRIES, index, width)} does not match the checkpoint")
        return leaves

    def leaves(self, start: int, stop: int) -> Iterator[bytes]:
        for index in range(start // WIDTH, -(-stop // WIDTH)):
            yield from self.bundle(index)[max(start - index * WIDTH, 0) : stop - index * WIDTH]

    def _width(self, level: int, index: int) -> int:
        return min(WIDTH, (self.size >> HEIGHT * level) - index * WIDTH)

    def _file(self, level: int | str, index: int, width: int) -> bytes:
        path = tile_path(level, index, width)
        # A partial tile may be deleted once the full one is there.
        data = self._read(path) or (self._read(tile_path(level, index)) if width < WIDTH else None)
        if not data:
            raise ProofError(f"{path} is missing")
        return data

    def _stored_tile(self, level: int, index: int) -> list[bytes]:
        width, step = self._width(level, index), merkle.HASH_BYTES
        data = self._file(level, index, width) if width else b""
        if len(data) not in (width * step, WIDTH * step):
            raise ProofError(f"{tile_path(level, index, width)} has the wrong length")
        return [data[start : start + step] for start in range(0, width * step, step)]

    def _checked_tile(self, level: int, index: int) -> list[bytes]:
        if self._width(level, index) < WIDTH:
            return self.edge[level]
        hashes = self._stored_tile(level, index)
        if merkle.root(hashes) != self._tile(level + 1, index // WIDTH)[index % WIDTH]:
            raise ProofError(f"{tile_path(level, index)} does not match the checkpoint")
        return hashes

    def _subtree(self, start: int, stop: int) -> bytes:
        count = stop - start
        if count & (count - 1):
            middle = merkle.split(start, stop)
            return merkle.node_hash(self.subtree(start, middle), self.subtree(middle, stop))
        level, height = divmod(count.bit_length() - 1, HEIGHT)
        index, first = divmod(start >> HEIGHT * level, WIDTH)
        return merkle.root(self._tile(level, index)[first : first + (1 << height)])


class Appender:
    """Extends a published tree, writing each tile as it fills."""

    def __init__(self, tree: Tree, write: Write) -> None:
        self.size = self._published = tree.size
        self._write = write
        self._edge = [list(hashes) for hashes in tree.edge]
        self._leaves = tree.bundle(tree.size // WIDTH)

    def extend(self, leaves: Sequence[bytes]) -> None:
        taken = 0
        while part := leaves[taken : taken + WIDTH - len(self._leaves)]:
            taken += len(part)
            self.size += len(part)
            self._leaves += part
            if len(self._leaves) == WIDTH:
                self._write(tile_path(ENTRIES, self.size // WIDTH - 1), pack_entries(self._leaves))
                self._leaves = []
            self._add(0, list(map(merkle.leaf_hash, part)))

    def finish(self) -> bytes:
        """Writes the partial tiles that changed, and returns the new root."""
        if self._leaves and self.size > self._published:
            self._write(tile_path(ENTRIES, self.size // WIDTH, len(self._leaves)), pack_entries(self._leaves))
        for level, hashes in enumerate(self._edge):
            count = self.size >> HEIGHT * level
            if hashes and count > self._published >> HEIGHT * level:
                self._write(tile_path(level, count // WIDTH, len(hashes)), b"".join(hashes))
        return _edge_root(self._edge)

    def _add(self, level: int, hashes: list[bytes]) -> None:
        if level == len(self._edge):
            self._edge.append([])
        tile = self._edge[level] = self._edge[level] + hashes
        if len(tile) == WIDTH:
            self._write(tile_path(level, (self.size >> HEIGHT * (level + 1)) - 1), b"".join(tile))
            self._edge[level] = []
            self._add(level + 1, [merkle.root(tile)])
