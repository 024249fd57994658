"""Adds new names and headers to public_names/public.txt, or checks that it is up to date.

Either way it fails if something that is listed there, or in a release's list, has gone. What users
can reach but are not promised is in a private namespace, or is listed in public_names/private.txt.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LISTS = ROOT / ".ci" / "public_names"

PRIVATE_NAMESPACES = {"detail", "rules", "decompose", "formula"}

DUMP_AST = "clang++-19 -std=c++20 -fsyntax-only -Xclang -ast-dump -Xclang -ast-dump-filter=graft"
FLAGS = "implicit|used|referenced|constexpr|consteval|friend_undeclared|struct|class|union"
DECLARATION = re.compile(
    r"(?P<kind>\w+)Decl 0x\w+ (?P<elsewhere>parent 0x\w+ )?(prev 0x\w+ )?<.*?> .*?:\d+ "
    rf"(?P<flags>(({FLAGS}) )*)(\S*::)?(?P<name>operator( [\w:]+|[^\w ]+)|\w+)(?P<rest>.*)"
)
CLASSES = {"CXXRecord", "ClassTemplateSpecialization", "ClassTemplatePartialSpecialization"}
SKIPPED_KINDS = ("Constructor", "Destructor", "Directive", "Guide", "Parm", "Shadow")
TYPE_NAME = re.compile(r"'(typename )?(\w+::)*(?P<name>\w+)")


@dataclass
class Scope:
    """A node of clang's dump whose children may declare names."""

    kind: str
    path: tuple[str, ...]
    is_private: bool = False  # Whether it lies in a private namespace.
    is_open: bool = True  # False in the private part of a class.


def parse_dump(dump: Iterable[str]) -> tuple[dict[str, bool], dict[str, set[str]]]:
    """Whether each name that users can reach is private, and the bases of each class or alias."""
    names: dict[str, bool] = {}
    bases: dict[str, set[str]] = defaultdict(set)
    scopes: list[Scope] = []
    for line in dump:
        text = line.lstrip("|`- ")
        depth = (len(line) - len(text)) // 2
        if depth > len(scopes):
            continue
        del scopes[depth:]
        outer = scopes[-1] if scopes else Scope("", ())
        if text.startswith("AccessSpecDecl"):
            outer.is_open = text.split()[-1] == "public"
        elif text.startswith("public '") and (base := TYPE_NAME.search(text)):
            bases["::".join(outer.path)].add(base["name"])
        elif text.startswith("UsingDirectiveDecl") and text.endswith("'objects'"):
            bases["::".join(outer.path)].add("words")  # See tensor/patterns.hpp.
        elif text.startswith("FriendDecl"):
            scopes.append(Scope("Friend", outer.path, outer.is_private))
        elif outer.is_open and (found := DECLARATION.match(text)) and declares(found, outer):
            kind, name = found["kind"], re.sub(r"\w+::", "", found["name"])
            if kind == "ClassTemplate" or name in ("v0", "objects"):
                scopes.append(Scope(kind, outer.path, outer.is_private))
                continue
            path = (*outer.path, name)
            is_private = outer.is_private or (kind == "Namespace" and name in PRIVATE_NAMESPACES)
            names["::".join(path)] = is_private
            if kind in CLASSES or kind in ("Namespace", "Enum"):
                is_open = kind == "Enum" or "class" not in found["flags"]
                scopes.append(Scope(kind, path, is_private, is_open))
            elif kind == "Using":
                bases["::".join(path)].add(name)
            elif kind == "TypeAlias" and (aliased := TYPE_NAME.search(found["rest"])):
                bases["::".join(path)].add(aliased["name"])
    return names, bases


def declares(found: re.Match[str], outer: Scope) -> bool:
    """False for special members, for what clang or Hana made, and for what belongs elsewhere."""
    kind, name = found["kind"], found["name"]
    if "implicit" in found["flags"] or name in ("implicit", "operator=", "hana_accessors_impl"):
        return False
    if kind.endswith(SKIPPED_KINDS) or (outer.kind in CLASSES and name == outer.path[-1]):
        return False
    if kind in CLASSES and not found["rest"].startswith(" definition"):
        return False
    only = {"": "Namespace", "ClassTemplate": "CXXRecord", "Friend": "Function"}.get(outer.kind)
    return kind.startswith(only) if only else not found["elsewhere"]


def inherited_names(names: Iterable[str], bases: dict[str, set[str]]) -> set[str]:
    """A member that moves to a base class, or behind an alias, has not gone."""
    members: dict[str, set[str]] = defaultdict(set)
    for name in names:
        scope, _, member = name.rpartition("::")
        members[scope.split("::")[-1]].add(member)
    for _ in range(3):  # Bases of bases.
        for heir, own in bases.items():
            members[heir.split("::")[-1]].update(*(members[base] for base in own))
    return {f"{heir}::{m}" for heir, own in bases.items() for base in own for m in members[base]}


def survey(include: Path) -> tuple[set[str], set[str]]:
    """All the names and headers that exist, and those of them that look public."""
    headers = sorted(f"<{file.relative_to(include).as_posix()}>" for file in include.rglob("*.hpp"))
    command = [*DUMP_AST.split(), f"-I{include}", "-xc++", "-"]
    source = "".join(f"#include {header}\n" for header in headers)
    dump = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True)
    names, bases = parse_dump(dump.stdout.splitlines())
    exposed = {name for name, is_private in names.items() if not is_private}
    exposed |= {header for header in headers if "/detail/" not in header}
    return {*names, *inherited_names(names, bases), *headers}, exposed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a name is not listed")
    options = parser.parse_args()

    lists = {file.stem: set(file.read_text().splitlines()) for file in LISTS.glob("*.txt")}
    existing, exposed = survey(ROOT / "include")
    faults = [
        f"{name} has gone, but {title}.txt lists it"
        for title, listed in sorted(lists.items())
        for name in sorted(listed - existing)
    ]
    new = sorted(exposed - lists["public"] - lists["private"])
    if options.check:
        faults += [f"{name} is new: hide it, or run python3 .ci/public_names.py" for name in new]
    else:
        (LISTS / "public.txt").write_text("\n".join(sorted([*lists["public"], *new])) + "\n")
        sys.stdout.writelines(f"{name} is now public\n" for name in new)
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
