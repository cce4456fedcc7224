"""Parses XML into a tree whose names have no namespaces. No entity is ever expanded."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from llmcalc.tables.model import TableError


def parse_xml(data: bytes | str) -> Element:
    builder = TreeBuilder()

    def start(name: str, attributes: dict[str, str]) -> None:
        builder.start(_local(name), {_local(key): value for key, value in attributes.items()})

    def refuse(*_: object) -> None:
        raise TableError("its XML declares entities, which are not expanded")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: builder.end(_local(name))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise TableError(f"its XML is damaged or cut short ({error})") from None
    return builder.close()


def _local(name: str) -> str:
    return name.rpartition(":")[2]
