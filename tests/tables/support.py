"""One engine in the test's own process, since starting a worker for each case would be slow."""

import itertools
from dataclasses import fields, replace

from llmcalc.config.settings import Settings
from llmcalc.tables import Loaded, cell_text
from llmcalc.tables.model import Options
from llmcalc.tables.probes.inquiry import Inquiry
from llmcalc.tables.sources.batch import Batch, Member
from llmcalc.tables.worker.engine import TableEngine

DEFAULTS = Options(**{field.name: getattr(Settings(), field.name) for field in fields(Options)})


class Reader:
    """Loads each file as the table `t`, in place of the one before."""

    def __init__(self, folder):
        self.engine = TableEngine(folder, DEFAULTS)
        self._paths = (folder / f"file{number}" for number in itertools.count())

    def load(self, data, max_file_mb=99, usual=None, **options):
        path = next(self._paths)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        self.engine.options = replace(DEFAULTS, max_file_mb=max_file_mb)
        self.loaded = self.engine.load(path, Loaded("t", "", "t", [], options, usual=usual or {}))
        return self

    def load_files(self, *texts):
        """Load a folder of a.csv, b.csv and so on."""
        members = [Member(f"{name}.csv", next(self._paths)) for name in "abcdef"[: len(texts)]]
        for member, text in zip(members, texts, strict=True):
            member.path.write_bytes(text.encode() if isinstance(text, str) else text)
        self.loaded = self.engine.load_many(Batch(members), Loaded("t", "", "t", []))
        return self

    def column(self, *cells, separator=",", **options):
        """Load a file whose second column, `x`, has these cells."""
        rows = [f'row{separator}"{cell}"' for cell in cells]
        return self.load("\n".join([f"label{separator}x", *rows]), **options)

    def query(self, sql):
        return self.engine.query(sql, None, "")

    def rows(self, sql="FROM t"):
        return [[cell_text(cell) for cell in row] for row in self.query(sql).rows]

    def cells(self, sql="SELECT x FROM t"):
        return [row[0] for row in self.rows(sql)]

    @property
    def names(self):
        return [column.name for column in self.loaded.tables[0].columns]

    @property
    def types(self):
        return {column.name: column.type for column in self.loaded.tables[0].columns}

    @property
    def notes(self):
        return "\n".join(self.loaded.notes)

    def doubts(self, sql):
        return "\n".join(d.text for d in self.engine.probe(self.query(sql), Inquiry()).doubts)

    def warnings(self, sql="FROM t"):
        return "\n".join(map(str, self.query(sql).warnings))
