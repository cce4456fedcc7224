"""What the worker can be asked. To add a request, write a class here and a `TableEngine` method.

Both processes import this module, so it must not import DuckDB.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from llmcalc.core.definitions import DefinedName, Definitions
from llmcalc.core.question import Question
from llmcalc.tables.model import Loaded, Options, QueryResult, Summary, TableInfo

if TYPE_CHECKING:
    from llmcalc.tables.bindings import Bindings
    from llmcalc.tables.documents.blocks import Block
    from llmcalc.tables.probes.inquiry import Findings, Inquiry
    from llmcalc.tables.query.model import Query
    from llmcalc.tables.remote.copies import Copy
    from llmcalc.tables.rows.wanted import RowsPage, RowsWanted
    from llmcalc.tables.sources.batch import Batch, Stamp
    from llmcalc.tables.worker.engine import TableEngine

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class OpenEngine:
    """The first message to each new worker."""

    folder: Path
    options: Options
    paths: set[Path]  # the files outside the folder that it may read


class WorkerRequest(Generic[Outcome]):
    timed: ClassVar[bool] = False  # it is held to the query limits on time and memory
    lasting: ClassVar[bool] = False  # it is sent again to a worker that replaces a killed one

    def run(self, engine: TableEngine) -> Outcome:
        raise NotImplementedError


@dataclass(frozen=True)
class LoadFile(WorkerRequest[Loaded]):
    path: Path
    blank: Loaded
    stamp: Stamp | None
    lasting = True

    def run(self, engine: TableEngine) -> Loaded:
        return engine.load(self.path, self.blank, self.stamp)


@dataclass(frozen=True)
class LoadBatch(WorkerRequest[Loaded]):
    batch: Batch
    blank: Loaded
    lasting = True

    def run(self, engine: TableEngine) -> Loaded:
        return engine.load_many(self.batch, self.blank)


@dataclass(frozen=True)
class ReadDocument(WorkerRequest["list[Block]"]):
    path: Path

    def run(self, engine: TableEngine) -> list[Block]:
        from llmcalc.tables.documents.read import read_blocks

        return read_blocks(self.path, engine.options)


@dataclass(frozen=True)
class ExtractTable(WorkerRequest[TableInfo]):
    source: str
    jmespath: str
    table: str
    timed = lasting = True

    def run(self, engine: TableEngine) -> TableInfo:
        return engine.extract(self.source, self.jmespath, self.table)


@dataclass(frozen=True)
class Summarize(WorkerRequest[Summary]):
    table: str

    def run(self, engine: TableEngine) -> Summary:
        return engine.summarize(self.table)


@dataclass(frozen=True)
class FindNames(WorkerRequest[Question]):
    question: Question
    timed = True

    def run(self, engine: TableEngine) -> Question:
        return engine.named(self.question)


@dataclass(frozen=True)
class Twin:
    """A query that a server has run, in DuckDB's SQL, and the tables that it read there."""

    sql: str
    tables: Sequence[TableInfo] = ()


@dataclass(frozen=True)
class RunQuery(WorkerRequest[QueryResult]):
    sql: str
    max_rows: int | None
    keep_as: str
    bindings: Bindings | None
    twin: Twin | None
    timed = True

    def run(self, engine: TableEngine) -> QueryResult:
        return engine.query(self.sql, self.max_rows, self.keep_as, self.bindings, self.twin)


@dataclass(frozen=True)
class QueryOfResult(WorkerRequest["Query"]):
    result: QueryResult
    tables: Sequence[TableInfo]  # a server's
    timed = True

    def run(self, engine: TableEngine) -> Query:
        return engine.query_of(self.result, self.tables)


@dataclass(frozen=True)
class ResolveQuery(WorkerRequest["Query"]):
    sql: str
    tables: Sequence[TableInfo]  # a server's, which the engine need not have
    timed = True

    def run(self, engine: TableEngine) -> Query:
        return engine.resolve(self.sql, self.tables)


@dataclass(frozen=True)
class ApplyDefinitions(WorkerRequest[list[DefinedName]]):
    definitions: Definitions
    tables: Sequence[TableInfo]
    timed = True

    def run(self, engine: TableEngine) -> list[DefinedName]:
        return engine.apply_definitions(self.definitions, self.tables)


@dataclass(frozen=True)
class CheckDefinition(WorkerRequest[list[DefinedName]]):
    name: str
    definitions: Definitions
    tables: Sequence[TableInfo]
    timed = True

    def run(self, engine: TableEngine) -> list[DefinedName]:
        return engine.check_definition(self.name, self.definitions, self.tables)


@dataclass(frozen=True)
class WriteOutDefinitions(WorkerRequest[str]):
    sql: str
    definitions: Definitions
    tables: Mapping[str, TableInfo]
    timed = True

    def run(self, engine: TableEngine) -> str:
        return engine.write_out_definitions(self.sql, self.definitions, self.tables)


@dataclass(frozen=True)
class ProbeQuery(WorkerRequest["Findings"]):
    result: QueryResult
    inquiry: Inquiry
    timed = True

    def run(self, engine: TableEngine) -> Findings:
        return engine.probe(self.result, self.inquiry)


@dataclass(frozen=True)
class ListRows(WorkerRequest["RowsPage"]):
    result: QueryResult
    wanted: RowsWanted
    timed = True

    def run(self, engine: TableEngine) -> RowsPage:
        return engine.source_rows(self.result, self.wanted)


@dataclass(frozen=True)
class ExportQuery(WorkerRequest[int]):
    sql: str
    path: Path
    separator: str
    bindings: Bindings
    timed = True

    def run(self, engine: TableEngine) -> int:
        return engine.export(self.sql, self.path, self.separator, self.bindings)


@dataclass(frozen=True)
class RememberResult(WorkerRequest[None]):
    name: str
    result: QueryResult

    def run(self, engine: TableEngine) -> None:
        engine.remember(self.name, self.result)


@dataclass(frozen=True)
class ForgetResult(WorkerRequest[None]):
    name: str
    lasting = True

    def run(self, engine: TableEngine) -> None:
        engine.forget(self.name)


@dataclass(frozen=True)
class AddCopies(WorkerRequest[None]):
    copies: Sequence[Copy]
    timed = True

    def run(self, engine: TableEngine) -> None:
        engine.add_copies(self.copies)


class DropCopies(WorkerRequest[None]):
    def run(self, engine: TableEngine) -> None:
        engine.drop_copies()
