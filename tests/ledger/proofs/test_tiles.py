import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ledger.proofs import merkle
from ledger.proofs.errors import ProofError
from ledger.proofs.tiles import Appender, Tree, superseded_paths, tile_path


def publish(files, steps):
    tree, leaves = Tree(0, merkle.EMPTY_ROOT, files.get), []
    for step in steps:
        appender = Appender(tree, files.__setitem__)
        leaves += [b"entry %d" % number for number in range(tree.size, tree.size + step)]
        appender.extend(leaves[tree.size :])
        root = appender.finish()
        for folder in superseded_paths(tree.size, appender.size):
            for path in [path for path in files if path.startswith(folder)]:
                del files[path]
        tree = Tree(appender.size, root, files.get)
    return tree, leaves, root


def test_paths_are_those_of_the_specification():
    assert tile_path(0, 1234067) == "tile/0/x001/x234/067"
    assert tile_path("entries", 5, 17) == "tile/entries/005.p/17"


def test_a_tree_of_70000_has_the_tiles_that_the_specification_lists():
    files = {}
    _, leaves, root = publish(files, [70_000])
    full = {f"tile/0/{index:03}" for index in range(273)} | {"tile/1/000"}
    partial = {"tile/0/273.p/112", "tile/1/001.p/17", "tile/2/000.p/1"}
    assert {path for path in files if "entries" not in path} == full | partial
    assert root == merkle.root([merkle.leaf_hash(leaf) for leaf in leaves])
    assert files["tile/entries/000"].startswith(b"\x00\x07entry 0\x00\x07entry 1")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 600), min_size=1, max_size=5), st.integers(0))
@example([256, 256, 1], 511)
def test_a_tree_grown_in_steps_gives_its_entries_and_their_proofs(steps, pick):
    tree, leaves, root = publish({}, [1, *steps])
    index = pick % tree.size
    assert root == merkle.root([merkle.leaf_hash(leaf) for leaf in leaves])
    assert list(tree.leaves(index, tree.size)) == leaves[index:]
    proof = merkle.prove_inclusion(index, tree.size, tree.subtree)
    merkle.check_inclusion(merkle.leaf_hash(leaves[index]), index, tree.size, proof, root)


def test_an_old_tree_can_be_read_after_its_partial_tiles_are_gone():
    files = {}
    _, leaves, _ = publish(files, [100, 300])
    assert "tile/0/000.p/100" not in files
    old = Tree(100, merkle.root([merkle.leaf_hash(leaf) for leaf in leaves[:100]]), files.get)
    assert list(old.leaves(0, 100)) == leaves[:100]


def test_no_changed_or_missing_file_is_believed():
    files = {}
    tree, _, root = publish(files, [600])
    for path, data in files.items():
        for bad in (None, data[:-1], data[:-1] + bytes([data[-1] ^ 1])):
            with pytest.raises(ProofError):
                list(Tree(tree.size, root, (files | {path: bad}).get).leaves(0, tree.size))
