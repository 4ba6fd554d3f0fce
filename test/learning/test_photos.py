import numpy as np
import pytest
from PIL import Image
from support.recordings import system1

from system1_agent.learning.photos import Photo, find_photos, find_places


def save(file, size=(64, 48), kind=None, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (200, 30, 30)).save(file, kind, **options)
    return file


@pytest.mark.parametrize(
    ("name", "kind", "size"),
    [
        ("a.jfif", "JPEG", (64, 48)),
        ("a.webp", None, (64, 48)),
        ("a.BMP", None, (64, 48)),
        ("day2/a.png", None, (64, 48)),
        ("phone.jpg", None, (6000, 4000)),
    ],
)
def test_a_photo_is_read_however_it_was_saved(tmp_path, name, kind, size):
    save(tmp_path / "free" / name, size, kind)
    assert find_places(tmp_path) == [tmp_path]
    (photo,) = find_photos(tmp_path)
    picture = photo.read()
    assert photo.label == "free" and picture.shape[1] == min(size[0], 2048)
    assert picture[5, 5].tolist() == pytest.approx([200, 30, 30], abs=4)


def test_a_phones_upright_photo_stands_upright_and_sixteen_bits_are_not_clipped(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert Photo(save(tmp_path / "a.jpg", exif=exif), "").read().shape == (64, 48, 3)
    Image.fromarray(np.full((32, 32), 0x8000, np.uint16)).save(tmp_path / "b.png")
    assert Photo(tmp_path / "b.png", "").read()[0, 0].tolist() == [128] * 3


def test_files_that_cannot_be_read_are_skipped_counted_and_named(tmp_path, capsys):
    whole = save(tmp_path / "free/a.jpg").read_bytes()
    save(tmp_path / "blocked/a.jpg")
    (tmp_path / "free/empty.jpg").touch()
    (tmp_path / "free/cut.jpg").write_bytes(whole[:-30])
    (tmp_path / "blocked/phone.heic").write_bytes(b"ftypheic" * 9)
    status, said = system1(capsys, "eval", "camera", tmp_path)
    assert status == 0 and "Files that were skipped: 3" in said
    assert all(name in said for name in ("empty.jpg: it is empty", "cut.jpg", "phone.heic"))
    assert system1(capsys, "eval", "camera", tmp_path, "--json")[1]["frames"] == 2
