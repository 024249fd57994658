"""Writes docs/reference/ from the headers, or checks that it is up to date.

Either way it fails if a public name is not in the reference, or needs a description and has none.
reference_pages/introduction.md, which opens the index, says which names need one.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from reference_pages.declarations import CLASSES, Declaration, read_declarations
from reference_pages.markdown import pages_of

ROOT = Path(__file__).resolve().parent.parent
PAGES = ROOT / "docs" / "reference"

# What users meet though no list has it: the type of `m`, and a hook for builds without exceptions.
UNLISTED = {"graft::detail::match_view", "graft::on_failure"}


def with_members(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    for each in declarations:
        yield each
        yield from with_members(each.members)


def sources_of(heir: Declaration, known: dict[str, Declaration]) -> Iterator[Declaration]:
    """Its bases or what it is an alias of, and theirs in turn."""
    scopes = heir.name.split("::")
    for source in heir.sources:
        name = source.partition("<")[0].strip()
        candidates = ("::".join([*scopes[:depth], name]) for depth in reversed(range(len(scopes))))
        found = next((known[c] for c in candidates if c in known and c != heir.name), None)
        if found:
            yield found
            yield from sources_of(found, known)


def public_part(
    declarations: list[Declaration], public: set[str], private: set[str]
) -> list[Declaration]:
    """A class also shows what it inherits from `detail`, since that has no entry of its own."""
    known = {each.name: each for each in declarations}

    def pruned(each: Declaration) -> Declaration:
        members = list(each.members)
        for base in sources_of(each, known) if each.kind in CLASSES else ():
            if base.name in public:
                break
            members += (m for m in base.members if m.own_name != base.own_name)
        return replace(each, members=[pruned(m) for m in members if m.name not in private])

    return [
        pruned(each)
        for each in declarations
        if each.name in public
        or (each.name in UNLISTED and each.description)
        or each.header.endswith(".h")
    ]


def missing_names(entries: list[Declaration], public: set[str]) -> set[str]:
    """A member counts as shown if a base of its class, or what its alias stands for, shows it."""
    known = {each.name: each for each in entries}
    shown = {each.name for each in with_members(entries)}
    shown |= {
        f"{each.name}::{member.own_name}"
        for each in entries
        for source in (each, *sources_of(each, known))
        for member in source.members
    }
    shown |= {name.replace("tensor::words::", "tensor::") for name in shown}  # See patterns.hpp.
    namespaces = {name.rpartition("::")[0] for name in shown}
    return {name for name in public if not name.startswith("<")} - shown - namespaces


def undescribed(entries: list[Declaration]) -> list[Declaration]:
    """Overloads and specializations in one header may share a description."""
    described = {(each.header, each.name) for each in entries if each.description or each.summary}
    return [each for each in entries if (each.header, each.name) not in described]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a page is stale")
    options = parser.parse_args()

    public, private = (
        set((ROOT / ".ci" / "public_names" / name).read_text().splitlines())
        for name in ("public.txt", "private.txt")
    )
    entries = public_part(read_declarations(ROOT / "include"), public, private)
    headers = {name.strip("<>") for name in public if name.startswith("<")}
    pages = pages_of(entries, headers, ROOT / "include")

    faults = [
        f"{name} is public, but Doxygen did not find it"
        for name in sorted(missing_names(entries, public))
    ]
    faults += [f"{each.header}: {each.name} needs a /// comment" for each in undescribed(entries)]
    written = {file.name: file.read_text() for file in PAGES.glob("*.md")}
    for name in sorted({*pages, *written}):
        if pages.get(name) == written.get(name):
            continue
        if options.check:
            faults.append(f"docs/reference/{name} is stale: run python3 .ci/reference.py")
        elif name in pages:
            PAGES.mkdir(exist_ok=True)
            (PAGES / name).write_text(pages[name])
        else:
            (PAGES / name).unlink()
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
