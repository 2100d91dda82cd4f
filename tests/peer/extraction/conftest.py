import zipfile
from io import BytesIO

import pytest

from peer.extraction import extract


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.fixture
def only(saved):
    """The one document in a file, of which nothing may be skipped."""

    def read(name, data):
        extraction = extract(saved(name, data))
        assert extraction.skipped == []
        (content,) = extraction.contents
        return content

    return read


@pytest.fixture
def reasons(saved):
    return lambda name, data: [(skip.key, skip.reason) for skip in extract(saved(name, data)).skipped]


@pytest.fixture(scope="session")
def zipped():
    def pack(members):
        with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return packed.getvalue()

    return pack


@pytest.fixture(scope="session")
def pdf():
    """Writes a PDF. A page is a list of lines, or a grey picture as (width, height, pixels)."""

    def write(pages, info="", annotations="", font="/Type1/BaseFont/Helvetica"):
        objects = [b"", b"", f"<</Type/Font/Subtype{font}>>".encode(), f"<<{info}>>".encode()]
        kids = []

        def add(body, stream=None):
            objects.append(
                body if stream is None else b"<<%s/Length %d>>stream\n%s\nendstream" % (body, len(stream), stream)
            )
            return len(objects)

        for page in pages:
            if isinstance(page, tuple):
                image = add(
                    b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8" % page[:2], page[2]
                )
                resources, drawing = b"/XObject<</I %d 0 R>>" % image, "300 0 0 120 0 0 cm /I Do"
            else:
                resources = b"/Font<</F 3 0 R>>"
                drawing = "BT /F 12 Tf 14 TL 10 100 Td " + " ".join(f"({line}) Tj T*" for line in page) + " ET"
            kids.append(
                add(
                    b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 120]/Resources<<%s>>/Contents %d 0 R/Annots[%s]>>"
                    % (resources, add(b"", drawing.encode()), annotations.encode())
                )
            )
        objects[0] = b"<</Type/Catalog/Pages 2 0 R>>"
        objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(kids), b" ".join(b"%d 0 R" % kid for kid in kids))
        data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
        for number, body in enumerate(objects, 1):
            table += b"%010d 00000 n \n" % len(data)
            data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
        trailer = b"trailer<</Size %d/Root 1 0 R/Info 4 0 R>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(data))
        return data + table + trailer

    return write
