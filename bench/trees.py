"""Call trees of several forms, which each format's module can write."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

FUNCTIONS = 500
T = TypeVar("T")


@dataclass
class Tree:
    """Nodes are numbered in preorder."""
    parents: list[int]
    regions: list[int]
    locations: int
    reached: Callable[[int], Sequence[int]] | None = None  # by a location, unless all nodes are

    def each_location(self, encode: Callable[[Sequence[int]], T]) -> Iterator[T]:
        if self.reached:
            return (encode(self.reached(location)) for location in range(self.locations))
        return iter([encode(range(len(self.parents)))] * self.locations)

    def depths(self) -> list[int]:
        depths: list[int] = []
        for parent in self.parents:
            depths.append(depths[parent] + 1 if depths else 0)
        return depths


def bushy(nodes: int, locations: int) -> Tree:
    chance, parents, path = random.Random(1), [-1], [0]
    for node in range(1, nodes):
        del path[chance.randint(max(1, len(path) - 2), min(len(path), 20)):]
        parents.append(path[-1])
        path.append(node)
    return Tree(parents, [node % FUNCTIONS for node in range(nodes)], locations)


def sampled(nodes: int, locations: int) -> Tree:
    """Each location has so many nodes. They share their calls, and half of their samples."""
    chance, tree, path, choices = random.Random(0), Tree([-1], [0], locations), [0], [[0]]
    for _ in range(1, nodes):
        first, region, is_call = len(tree.parents), 2 * chance.randrange(5000), chance.random() < .3
        choices.append([first] if is_call else [first, first + 1])
        tree.parents += [path[-1]] * len(choices[-1])
        tree.regions += [region + node - first for node in choices[-1]]
        if is_call:
            path.append(first)
        elif len(path) > 1 and chance.random() < len(path) / 50:
            path.pop()
    tree.reached = lambda _: [chance.choice(among) for among in choices]
    return tree


def deep(scale: int) -> Tree:
    nodes = range(1000 * scale)
    return Tree([node - 1 for node in nodes], [node % FUNCTIONS for node in nodes], 4)


def wide(scale: int) -> Tree:
    return Tree([-1] + [0] * 1000 * scale, list(range(1 + 1000 * scale)), 4)


def many(scale: int) -> Tree:
    return bushy(10, 1000 * scale)


def apart(scale: int) -> Tree:
    tree = wide(scale)
    tree.locations = 100 * scale
    tree.reached = lambda location: [0, *range(1 + 10 * location, 11 + 10 * location)]
    return tree


FORMS = {"deep": ("a chain of up to 100,000 calls", deep),
         "wide": ("up to 100,000 siblings", wide),
         "many": ("up to 100,000 locations", many),
         "apart": ("up to 10,000 locations, each with paths of its own", apart)}
