import pytest
from PIL import ExifTags, Image

from cow_nav.errors import CowNavError
from cow_nav.localization.photo import read_photo


def test_a_phone_photo_comes_out_upright_and_small(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (4000, 3000), "red").save(tmp_path / "café.jpg", exif=exif)
    assert read_photo(str(tmp_path / "café.jpg")).shape == (640, 480, 3)


def test_what_is_transparent_becomes_white(tmp_path):
    Image.new("LA", (8, 8), (0, 0)).save(tmp_path / "cut-out.png")
    assert (read_photo(str(tmp_path / "cut-out.png")) == 255).all()


@pytest.mark.parametrize("name", ["missing.jpg", __file__])
def test_what_is_no_photo_is_refused_by_name(name):
    with pytest.raises(CowNavError, match=f"Cannot read the photo {name}"):
        read_photo(name)
