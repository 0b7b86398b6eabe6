import ast
import re

from support import ROOT

HOST = ROOT / "host/sealmote"


def test_only_the_store_names_its_tables_in_sql():
    formats = "".join(path.read_text() for path in HOST.glob("store/formats/*.sql"))
    tables = re.findall(r"CREATE (?:TABLE|VIEW) (\w+)", formats)
    statement = re.compile(rf"\b(FROM|JOIN|INTO|UPDATE|TABLE)\s+({'|'.join(tables)})\b")
    rooms = {
        path.relative_to(HOST).parts[0]
        for path in HOST.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and statement.search(str(node.value))
    }
    assert rooms == {"store"}


def test_only_the_store_and_the_owners_of_other_databases_run_sql():
    running = [
        path for path in HOST.rglob("*.py") if re.search(r"\.execute\w*\(", path.read_text())
    ]
    assert running
    owners = HOST / "store", HOST / "lab/power", HOST / "outputs/postgres"
    assert [path for path in running if not any(map(path.is_relative_to, owners))] == []
