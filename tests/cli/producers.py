"""Reads the files that tests/data/producers/remake.py recorded."""

import gzip

from command import ROOT, named, profile

FILES = ROOT / "tests" / "data" / "producers"


def data_of(name):
    plain = FILES / name
    return plain.read_bytes() if plain.exists() else gzip.open(f"{plain}.gz").read()


def read(data, *arguments):
    return profile("-", *arguments, input=data.encode() if isinstance(data, str) else data)


def cost(result, category):
    return named(result["categories"], category)


def totals(result):
    return {row["name"]: row["total"] for row in result["functions"]}
