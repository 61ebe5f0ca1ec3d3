import pytest

from bot.errors import UserError
from bot.formats import files, open_file, writing


def test_folders_are_expanded_in_order_without_assets(tmp_path):
    for name in ["b.json", "a/c.txt", "a/d.PNG", ".git/e", ".f", "b.json_Files/g.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    with files([tmp_path, tmp_path / ".f"]) as found:
        paths = [file.path for file in found]
    assert paths == [tmp_path / n for n in ("a/c.txt", "b.json", ".f")]


@pytest.mark.parametrize(("name", "magic"), [("a", b"h"), ("a.gz", b"\x1f"), ("a.xz", b"\xfd")])
def test_writing_replaces_with_a_private_file(save, name, magic):
    path = save("old", name)
    with writing(path) as file:
        file.write(b"hello")
    assert path.read_bytes().startswith(magic)
    assert path.stat().st_mode & 0o777 == 0o600
    with open_file(path) as reading:
        assert next(reading.batches(1))[0].text == "hello"


def test_a_failure_leaves_the_old_file_alone(save, tmp_path):
    path = save("old")
    with pytest.raises(ZeroDivisionError), writing(path) as file:
        file.write(b"new") / 0
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_missing_folder(tmp_path):
    with pytest.raises(UserError, match="cannot be written"), writing(tmp_path / "no" / "file"):
        pass
