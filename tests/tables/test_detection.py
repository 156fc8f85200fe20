import datetime as dt
import random
from pathlib import Path

import pandas as pd
import pytest

from textop.detection import detect
from textop.errors import DataError, TextopWarning
from textop.schema import load_schema
from textop.tables import open_table, write_table

SHARED = Path(__file__).parents[3] / "shared" / "data"
ENGLISH = [
    "pump",
    "seal",
    "leak",
    "noisy",
    "motor",
    "belt",
    "worn",
    "replaced",
    "checked",
    "oil",
    "hot",
    "valve",
]
CHINESE = [
    "水泵",
    "密封",
    "漏油",
    "噪音",
    "电机",
    "皮带",
    "磨损",
    "更换",
    "检查",
    "温度",
    "过高",
    "阀门",
]
THAI = ["ปั๊มน้ำ", "รั่วซึม", "เสียงดัง", "มอเตอร์", "สายพาน", "เปลี่ยน", "ตรวจสอบ", "น้ำมัน"]


def mixed_table(rows):
    """Columns under the opType that each should get."""
    rng = random.Random(0)
    day = dt.date(2020, 1, 1)
    makers = {
        "ENTITY_ID": {
            "order": lambda n: 5000 + 3 * n,
            "ticket": lambda n: f"WO-{n}",
            "hash": lambda n: f"{rng.getrandbits(64):x}",
            "工单": lambda n: f"工单{n:05}",
            "customerId": lambda n: rng.randrange(10**9),
            "padded": lambda n: f"{n:07}",
        },
        "TEXT": {
            "notes": lambda n: " ".join(rng.choices(ENGLISH, k=12)),
            "short": lambda n: " ".join(rng.choices(ENGLISH, k=rng.randint(2, 4))),
            "备注": lambda n: "".join(rng.choices(CHINESE, k=rng.randint(3, 6))),
            "thai": lambda n: "".join(rng.choices(THAI, k=6)),
            "sparse": lambda n: None if n % 5 else " ".join(rng.choices(ENGLISH, k=9)),
        },
        "CATEGORICAL": {
            "site": lambda n: rng.choice(["North yard", "South yard", "Main pump house", "None"]),
            "城市": lambda n: rng.choice(["北京市朝阳区", "上海", "广州市"]),
            "sex": lambda n: rng.choice("MF"),
            "state_code": lambda n: rng.randrange(5),
            "branch": lambda n: rng.choice(["007", "012"]),
        },
        "CONTINUOUS": {
            "hours": lambda n: rng.random(),
            "price": lambda n: rng.randrange(10**6),
            "step": lambda n: n,
            "stray": lambda n: "many" if n == 3 else n % 7,
            "euros": lambda n: f"{n},5 €",
            "rarely two": lambda n: 2 if n == rows - 1 else n % 2,
        },
        "BOOLEAN": {"done": lambda n: rng.choice("YN"), "flag": lambda n: [0.0, 1.0, None][n % 3]},
        "TEMPORAL": {"opened": lambda n: day + dt.timedelta(n)},
        "INFORMATIONAL": {
            "closed": lambda n: day + dt.timedelta(n + 2),
            "born": lambda n: day - dt.timedelta(rng.randrange(9_999)),
            "blank": lambda n: None,
        },
    }
    op_types = {name: op_type for op_type, columns in makers.items() for name in columns}
    table = {name: list(map(makers[op_types[name]][name], range(rows))) for name in op_types}
    return table, op_types


def op_types_of(schema):
    return {field.name: field.op_type for field in schema}


@pytest.mark.parametrize("rows", [30, 300, 10_000])
def test_each_kind_of_column_in_memory_and_in_a_file(rows, tmp_path):
    table, expected = mixed_table(rows)
    write_table(open_table(table).batches(dict.fromkeys(table, "raw")), tmp_path / "t.csv")
    assert op_types_of(detect(table)) == op_types_of(detect(tmp_path / "t.csv")) == expected


def test_a_goal_can_always_be_predicted():
    table, _ = mixed_table(30)
    for name in table:
        goal = detect({name: table[name]}, goal=name.upper()).field(name)
        assert goal.op_type in ("CONTINUOUS", "CATEGORICAL", "BOOLEAN")


def test_what_pandas_knows_is_used(tmp_path):
    frame = pd.DataFrame({"grade": pd.Categorical([1, 2, 3] * 10), "tags": [["a"]] * 30})
    assert op_types_of(detect(frame)) == {"grade": "CATEGORICAL", "tags": "LABELS"}
    frame.to_csv(tmp_path / "t.csv")
    assert detect(tmp_path / "t.csv")[0].op_type == "INFORMATIONAL"


@pytest.mark.parametrize("spelling", ["{} kg", "AUD {}", "{} m²", "{}.5 hrs"])
@pytest.mark.parametrize("stray", ["#DIV/0!", "unknown", "about 40"])
def test_mostly_numbers_are_numbers(spelling, stray):
    cells = [stray if n % 6 == 0 else spelling.format(1000 + 37 * n) for n in range(200)]
    assert detect({"size": cells})[0].op_type == "CONTINUOUS"


def test_a_few_sizes_are_categories_and_that_is_said():
    with pytest.warns(TextopWarning, match='size: most cells are numbers, but not "XL"'):
        assert detect({"size": ["8", "10", "12", "XL"] * 20})[0].op_type == "CATEGORICAL"


def test_what_cannot_be_detected():
    with pytest.raises(DataError, match='Did you mean "cost"'):
        detect({"cost": [1]}, goal="costs")
    with pytest.raises(DataError, match="no rows"):
        detect({"cost": []})


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public tables")
@pytest.mark.parametrize("name", ["banking", "clothing", "injuries", "listings", "workorders"])
def test_public_tables(name):
    path = SHARED / name / "train.csv"
    expected = op_types_of(load_schema(SHARED / name / "schema.json"))
    expected |= {"BscStartDate": "TEMPORAL"} if name == "workorders" else {}
    assert op_types_of(detect(path)) == op_types_of(detect(pd.read_csv(path, nrows=30))) == expected
