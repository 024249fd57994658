"""Has Doxygen read the headers, and turns its XML into a list of declarations."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, parse

DOXYFILE = Path(__file__).resolve().parent / "Doxyfile"
CLASSES = ("class", "struct", "union")


@dataclass
class Declaration:
    name: str  # With its scope, and without template arguments.
    kind: str  # Doxygen's word, such as "typedef" or "variable".
    header: str
    position: tuple[int, int]
    code: str  # Without a body, an initializer or a semicolon.
    initializer: str
    description: str
    preface: str  # A comment that stands alone before it, and so speaks of what follows.
    sources: list[str] = field(default_factory=list)  # Its public bases, or what it is an alias of.
    members: list["Declaration"] = field(default_factory=list)

    @property
    def own_name(self) -> str:
        return re.sub(r"^(\w+::)+", "", self.name)

    @property
    def summary(self) -> str:
        """What a pass says that it does."""
        texts = (each.initializer for each in self.members if each.own_name == "summary")
        return "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', next(texts, "")))


def as_verbatim(comment: re.Match[str]) -> str:
    """Comments are Markdown, in which Doxygen must not look for its commands or for HTML."""
    text = re.sub(r"^ *(///<? ?)?", "", comment[0], flags=re.M).rstrip()
    if text == "@}":
        return "/** @} */\n"
    opening = "/** @{ */\n" if text.endswith("@{") else ""
    direction = "<" if comment[0].lstrip().startswith("///<") else ""
    return f"{opening}/**{direction} @verbatim\n{text.removesuffix('@{')}\n@endverbatim */\n"


def as_fields(macro: re.Match[str]) -> str:
    return "".join(f"{t} {name};\n" for t, name in re.findall(r"\(([^()]+),\s*(\w+)\)", macro[1]))


def simplified(source: str) -> str:
    """The header without what Doxygen 1.9 misreads."""
    source = re.sub(r"::inline \w+|\[\[(gnu::|nodiscard|maybe_unused|no_unique).*?\]\]", "", source)
    source = re.sub(r"^#define GRAFT_VK_API\b.*|^GRAFT_VK_API ", "", source, flags=re.M)
    source = re.sub(r"BOOST_HANA_DEFINE_STRUCT\(\s*\w+([^;]*)\);", as_fields, source)
    source = re.sub(r"^using ([\w:]+::(\w+));", r"using \2 = imported<\1>;", source, flags=re.M)
    # Trailing comments, ends of groups, comments above a name, and plain ones between blank lines.
    comments = r" +///<.*\n|^ */// @}\n|(^ *///(?!<).*\n)+|(?<=\n\n)(^ *// .*\n)+(?=\n)"
    return re.sub(comments, as_verbatim, source, flags=re.M)


def text_of(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else " ".join("".join(found.itertext()).split())


def template_head(element: Element) -> str:
    if (parameters := element.find("templateparamlist")) is None:
        return ""
    listed = (
        f"{text_of(p, 'type')} {text_of(p, 'declname')}"
        + (f" = {default}" if (default := text_of(p, "defval")) else "")
        for p in parameters
    )
    constraint = text_of(element, "requiresclause")
    return f"template <{', '.join(listed)}> " + (f"requires {constraint} " if constraint else "")


def code_of_member(member: Element) -> str:
    name, type_, rest = (text_of(member, part) for part in ("name", "type", "argsstring"))
    if member.get("kind") == "define":
        return f"#define {name}"
    if name.startswith("@"):
        return "enum"
    if member.get("kind") == "enum":
        scoped = "class" if member.get("strong") == "yes" else ""
        return f"enum {scoped} {name}" + (f" : {type_}" if type_ else "")
    if member.get("kind") == "typedef":
        if imported := re.fullmatch(r"imported< (.*) >", type_):
            return f"using {imported[1]}"
        if text_of(member, "definition").startswith("typedef"):
            return f"typedef {type_} {name}{rest}"
        return f"{template_head(member)}using {name} = {type_}{rest}"
    if rest.startswith('("'):  # A constant with its constructor's arguments, and no function.
        rest = ""
    words = [word for word in ("static", "explicit", "constexpr") if member.get(word) == "yes"]
    if member.get("kind") == "friend":
        words.insert(0, "friend")
    if member.get("virt") in ("virtual", "pure-virtual") and "override" not in rest:
        words.insert(0, "virtual")
    words += [word for word in type_.split() if word not in words]
    return f"{template_head(member)}{' '.join(words)} {name}{rest}"


def declaration_of(element: Element, name: str, code: str) -> Declaration:
    place = element.find("location")
    where = {} if place is None else place.attrib
    blocks = element.findall("detaileddescription/para/verbatim")
    comments = [(block.text or "").strip() for block in blocks]
    prefaces = [text for text in comments if text.startswith("// ")]
    return Declaration(
        name=name,
        kind=element.get("kind", "enumerator"),
        header=where.get("file", ""),
        position=(int(where.get("line", 0)), int(where.get("column", 0))),
        code=code.strip(),
        initializer="" if element.tag == "compounddef" else text_of(element, "initializer"),
        description="\n\n".join(text for text in comments if text not in prefaces),
        preface=re.sub(r"^// ", "", "\n\n".join(prefaces), flags=re.M),
    )


def members_of(compound: Element, scope: str) -> Iterator[Declaration]:
    for member in compound.findall("sectiondef/memberdef[@prot='public']"):
        if member.get("kind") == "friend" and not text_of(member, "argsstring"):
            continue
        name = re.sub(r"(?<=\w)< .*>", "", text_of(member, "name"))  # As in `operator sort<T>`.
        found = declaration_of(member, scope + name, code_of_member(member))
        for value in member.findall("enumvalue"):
            word = text_of(value, "name")
            found.members.append(declaration_of(value, f"{found.name}::{word}", word))
        if name.startswith("@"):  # An enum without a name, which Doxygen numbers.
            found.name = found.members[0].code + ", ..."
        if found.kind == "typedef":
            found.sources = [text_of(member, "type").removeprefix("imported< ").removesuffix(" >")]
        yield found


def declarations_in(compound: Element) -> Iterator[Declaration]:
    kind, spelled = compound.get("kind"), text_of(compound, "compoundname")
    name = re.sub(r"<.*>", "", spelled)
    own_name = spelled[len(name.rpartition("::")[0]) :].removeprefix("::")
    if kind == "file":
        yield from members_of(compound, "")
    elif kind == "namespace":
        yield from members_of(compound, f"{name}::")
    elif kind == "concept":
        code = text_of(compound, "initializer").replace(name, own_name)
        yield declaration_of(compound, name, code)
    elif kind in CLASSES and compound.get("prot") == "public":
        bases = [base.text or "" for base in compound.findall("basecompoundref[@prot='public']")]
        # Doxygen drops the parentheses of a computed base, so that it cannot be shown.
        bases = [base for base in bases if not base.startswith("decltype")]
        access = "public " if kind == "class" else ""
        heritage = " : " + ", ".join(access + base for base in bases) if bases else ""
        code = f"{template_head(compound)}{kind} {own_name}{heritage}"
        found = declaration_of(compound, name, code)
        found.sources = bases
        found.members = list(members_of(compound, f"{name}::"))
        yield found


def read_declarations(include: Path) -> list[Declaration]:
    """What the headers declare outside classes, in their order. The rest are members of those."""
    with tempfile.TemporaryDirectory() as scratch:
        for header in [*include.rglob("*.hpp"), *include.rglob("*.h")]:
            copy = scratch / header.relative_to(include)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(simplified(header.read_text()))
        subprocess.run(["doxygen", DOXYFILE], cwd=scratch, check=True)
        found = [
            declaration
            for file in sorted(Path(scratch, "xml").glob("*.xml"))
            for compound in parse(file).findall("compounddef")
            for declaration in declarations_in(compound)
        ]
    classes = {each.name: each for each in found if each.kind in CLASSES}
    outermost: list[Declaration] = []
    for each in found:
        outer = classes.get(each.name.rpartition("::")[0])
        (outer.members if outer else outermost).append(each)
    for each in classes.values():
        each.members.sort(key=lambda member: member.position)
    return sorted(outermost, key=lambda each: (each.header, each.position))
