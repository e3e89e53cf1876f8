"""XML as elements that remember their lines, so that every refusal can give its place."""

import math
from collections.abc import Iterator
from typing import Any
from xml.sax import SAXParseException

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from combitree.readers.refusals import FileFault, excerpt

MOST_NESTING = 20_000
_WITH_TEXT = {"Array", "Constant"}  # And the cells of a table's <row>.


class Element:
    __slots__ = ("attributes", "children", "line", "pieces", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], line: int) -> None:
        self.tag, self.attributes, self.line = tag, attributes, line
        self.children: list[Element] = []
        self.pieces: list[str] | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces or ())

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def __getitem__(self, name: str) -> str:
        try:
            return self.attributes[name]
        except KeyError:
            raise self.fault(f"lacks the attribute {name}") from None

    def all(self, tag: str, *deeper: str) -> Iterator["Element"]:
        """The descendants at the end of a path of tags."""
        for child in self.children:
            if child.tag == tag:
                yield from child.all(*deeper) if deeper else (child,)

    def only(self, tag: str) -> "Element":
        found = list(self.all(tag))
        if len(found) != 1:
            raise self.fault(f"must hold one <{tag}>, but holds {len(found)}")
        return found[0]

    def choice(self, name: str, *choices: str) -> str:
        """The attribute, which must be one of `choices`. The first is the default."""
        value = self.get(name, choices[0])
        if value not in choices:
            raise self.fault(
                f"has {name}={excerpt(value)}, which is not supported; it must be "
                + " or ".join(choices)
            )
        return value

    def required(self, name: str, *choices: str) -> str:
        """The same with no default."""
        return value if (value := self[name]) in choices else self.choice(name, *choices)

    def number(self, text: str, finite: bool = False) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if math.isnan(value) or "_" in text or (finite and math.isinf(value)):
            raise self.fault(f"has {excerpt(text)} where a {'finite ' * finite}number must be")
        return value

    def amount(self, name: str) -> float:
        """A count or a probability."""
        value = self.number(self[name])
        if not 0 <= value <= 1e100:
            raise self.fault(f"has {name}={excerpt(self[name])}; it must be from 0 to 1e100")
        return value

    def fault(self, problem: str) -> FileFault:
        name = f" {excerpt(self['name'])}" if "name" in self.attributes else ""
        return FileFault(self.line, f"<{self.tag}>{name} {problem}")


class _Parser(DefusedExpatParser):
    """Takes expat's calls itself, since passing them on to a SAX handler doubles the time."""

    _parser: Any

    def __init__(self, lines_before: int) -> None:
        super().__init__()
        self.lines_before = lines_before
        self.open = [Element("document", {}, 1)]

    def reset(self) -> None:
        super().reset()
        self._parser.CharacterDataHandler = None

    def start_element(self, name: str, attrs: Any) -> None:
        line, parent = self._parser.CurrentLineNumber + self.lines_before, self.open[-1]
        if len(self.open) > MOST_NESTING:
            raise FileFault(line, f"elements nest deeper than the limit of {MOST_NESTING:,}")
        tag = name.rpartition(":")[2] if ":" in name else name
        element = Element(tag, attrs, line)
        if tag != "Extension":  # The standard lets a reader ignore these.
            parent.children.append(element)
        self.open.append(element)
        if tag in _WITH_TEXT or parent.tag == "row":
            element.pieces = []
            self._parser.CharacterDataHandler = element.pieces.append

    def end_element(self, name: str) -> None:
        if self.open.pop().pieces is not None:
            self._parser.CharacterDataHandler = None


def parse(data: bytes) -> Element:
    """The <PMML> element. Whatever stands above the XML declaration is skipped."""
    start = max(data.find(b"<?xml "), 0)
    parser = _Parser(data.count(b"\n", 0, start))
    try:
        parser.feed(data[start:])
        parser.close()
    except SAXParseException as error:
        raise FileFault(
            (error.getLineNumber() or 1) + parser.lines_before,
            f"the XML is malformed, cut short, or not in its declared encoding "
            f"({error.getMessage()}, at column {(error.getColumnNumber() or 0) + 1})",
        ) from None
    except FileFault:
        raise
    except DefusedXmlException:
        line = (parser.getLineNumber() or 1) + parser.lines_before
        raise FileFault(line, "XML entities and external references are not read") from None
    except (LookupError, ValueError) as error:
        raise FileFault(1, f"its encoding cannot be read ({error}); save it as UTF-8") from None
    return parser.open[0].only("PMML")
