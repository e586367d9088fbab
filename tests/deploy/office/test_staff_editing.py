"""The staff list is changed in its own file, whose other rows and columns stay as they are."""

import io

import openpyxl
import pytest

from deploy.office import staff_editing
from deploy.office.sources import staff_of
from deploy.site.folder import open_site
from perception.errors import FormError, InputError

EXPORT = (
    'Staff, March\r\n\r\n"Vorname";"Nachname";"E-Mail";"Slack";"Kostenstelle"\r\n'
    '"Jörg";"Weiß";"jw@example.com";"slack://T0/B0/secret";"007;1"\r\n"Ana";"Ruiz";"";"";"two\nlines"'
)


def site_with(folder, name, content):
    (folder / name).write_bytes(content)
    (folder / "site.toml").write_text(f'office.directory = "{name}"')
    return open_site(folder)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_csv_file_keeps_its_encoding_quoting_and_other_cells(tmp_path, encoding):
    site = site_with(tmp_path, "staff.csv", EXPORT.encode(encoding))
    jorg, ana = staff_editing.colleagues(site)
    cells = staff_editing.cells_of(site, jorg)
    assert cells == {"first": "Jörg", "last": "Weiß", "email": "jw@example.com"}
    staff_editing.save(site, jorg, cells | {"last": 'O"Neill; Weiß'})
    edited = EXPORT.replace('"Weiß"', '"O""Neill; Weiß"')
    assert (tmp_path / "staff.csv").read_bytes() == edited.encode(encoding)
    staff_editing.save(site, None, {"first": "Łucja", "last": "Żak", "email": ""})
    staff_editing.remove(site, ana)
    assert [(one.name.split()[0], one.notify) for one in staff_of(site)] == [("Jörg", jorg.notify), ("Łucja", "")]
    with pytest.raises(InputError, match="changed meanwhile"):
        staff_editing.remove(site, ana)


def test_a_workbook_keeps_its_other_sheets_columns_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("People")
    for cells in (["Name", "Grade", "Room", "Pay"], ["Tom Bell", 7, None, "=B2*100"], ["Ana Ruiz", 8, 2.14]):
        sheet.append(cells)
    book.save(saved := io.BytesIO())
    site = site_with(tmp_path, "staff.xlsx", saved.getvalue())
    tom, ana = staff_editing.colleagues(site)
    staff_editing.save(site, tom, {"name": "Tom Bell", "room": "<3> & 4"})
    staff_editing.save(site, None, {"name": "Mei Tanaka", "room": "-1.02"})
    staff_editing.remove(site, ana)
    assert [(one.name, one.room) for one in staff_of(site)] == [("Tom Bell", "<3> & 4"), ("Mei Tanaka", "-1.02")]
    book = openpyxl.load_workbook(tmp_path / "staff.xlsx")
    assert [cell.value for cell in book["People"][2]] == ["Tom Bell", 7, "<3> & 4", "=B2*100"]
    assert book.active["A1"].value == "Read me first"


@pytest.mark.parametrize(
    ("typed", "wrong"),
    [
        ({"name": " ", "email": "new@example.com"}, {"name"}),
        ({"name": "123", "email": ""}, {"name"}),
        ({"name": "=HYPERLINK(1)", "email": "no address"}, {"name", "email"}),
        ({"name": "Another Tom", "email": "TOM@example.com"}, {"email"}),
    ],
)
def test_each_wrong_field_is_named_and_nothing_is_written(tmp_path, typed, wrong):
    site = site_with(tmp_path, "staff.csv", content := b"Name,Email\nTom Bell,tom@example.com\n")
    with pytest.raises(FormError) as refusal:
        staff_editing.save(site, None, typed)
    assert (refusal.value.fields.keys(), (tmp_path / "staff.csv").read_bytes()) == (wrong, content)


def test_an_upload_replaces_the_list_only_if_the_desk_can_read_it(tmp_path):
    site = site_with(tmp_path, "staff.csv", b"Name\nTom Bell\n")
    with pytest.raises(InputError, match=r"prices\.csv: no column for the name"):
        staff_editing.replace_all(site, b"Item,Price\nTea,2\n", "prices.csv")
    assert [one.name for one in staff_of(site)] == ["Tom Bell"]
    assert staff_editing.replace_all(site, b"Name\nAna Ruiz\nBo Li\n", "new.csv") == len(staff_of(site)) == 2
