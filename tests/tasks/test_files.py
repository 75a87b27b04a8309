import csv

import openpyxl
import pandas as pd
import pytest

from metabounds.tasks import read_table
from metabounds.tasks.files.writing import read_user_table, write_user_table

CLEAN = "shop,day rate,y\n007,1.5,2\nNA,-2.25,\n東京,1e3,4\n"
EXPECTED = {"shop": ["007", "NA", "東京"], "day rate": [1.5, -2.25, 1000], "y": [2, -1, 4]}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
NAMES = ["007", "NA", "=1+1", "@home", "-1", "#N/A", 'a "b", c']


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(path, text=["shop"], numbers=["day rate", "y"], **options)
    return table.fillna(-1).to_dict("list")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        CLEAN.replace(",", ";"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("-2.25,", "-2.25,N/A"),
        "Sales by shop, 2024\nshop\n\n" + CLEAN,
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace("shop,day rate,y", " SHOP ,Day  Rate,Y"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert read(tmp_path / "data.csv", content) == EXPECTED


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    rows = [["007", 1.5, 2], ["NA", -2.25], [], ["東京", 1000, "4"]]
    for row in ["Sales"], [], ["Shop", "day rate", "y"], *rows:
        sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    assert read(tmp_path / "data.xlsx") == EXPECTED
    book.copy_worksheet(sheet)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(ValueError, match="'Data', 'Data Copy' all have these columns"):
        read(tmp_path / "data.xlsx")
    assert read(tmp_path / "data.xlsx", sheet="Data") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        (CLEAN.replace("day rate", "day_rates"), "no column 'day rate'. Did you mean 'day_rates'"),
        (CLEAN.replace(",y", ",y,y"), "Columns 3 and 4 are all named 'y'"),
        ("Title\n\n" + CLEAN.replace("1e3", "high"), "Row 6 of column 'day rate' holds 'high'"),
        (CLEAN.replace("1.5", "1,5"), "Row 2 has 4 cells"),
        (CLEAN.replace("1e3", '"1,000"'), "Row 4 of column 'day rate' holds '1,000'"),
        (SEMICOLONS.replace("1e3", "1.000"), "Row 4 of column 'day rate' holds '1.000'"),
        ("shop;day rate;y\na;1.250;3\n", "may mark decimals or thousands"),
        ('shop,day rate,y\na,"1,250",3\n', "may mark decimals or thousands"),
        (CLEAN.replace("NA", '"NA'), "stray quote"),
        (CLEAN.encode("utf-16"), "not utf-8 text"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        read(tmp_path / "data.csv", content)


def test_options_settle_what_is_ambiguous(tmp_path):
    assert read(tmp_path / "a.csv", CLEAN.encode("utf-16"), encoding="utf-16") == EXPECTED
    assert read(tmp_path / "b.csv", "shop;day rate;y\na;1.250;3\n", decimal=".")["day rate"] == [
        1.25
    ]


def test_a_long_file_keeps_its_rows_and_its_decimal_mark(tmp_path):
    content = "shop;day rate;y\n" + "a;1;2\n" * 40_000 + "b;0,5;2\n"
    assert read(tmp_path / "data.csv", content)["day rate"] == [1] * 40_000 + [0.5]


def test_too_many_rows_are_refused(tmp_path):
    with pytest.raises(ValueError, match="limit is 5,000,000 rows"):
        read(tmp_path / "data.csv", "a\n" * 5_001_000)


def test_names_stay_text_in_the_tables_that_we_write(tmp_path):
    table = pd.DataFrame({"task": NAMES, "value": -1.5})
    write_user_table(table, tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in NAMES]
    write_user_table(table, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows[1:4] == [["007", -1.5], ["NA", -1.5], ["'=1+1", -1.5]]
    assert read_user_table(tmp_path / "out.csv").task.tolist() == NAMES
