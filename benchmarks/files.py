"""Makes folders of files, and longer records, from the corpus."""

import html
import json
import zipfile
from collections.abc import Callable, Sequence
from email.message import EmailMessage
from itertools import islice
from pathlib import Path

from benchmarks.measuring import Corpus, records

_OOXML = "http://schemas.openxmlformats.org"


def text(path: Path, paragraphs: Sequence[str]) -> None:
    path.write_text("\n\n".join(paragraphs), encoding="utf-8")


def page(path: Path, paragraphs: Sequence[str]) -> None:
    body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    path.write_text(f'<!doctype html><meta charset="utf-8"><title>{path.stem}</title>{body}', encoding="utf-8")


def mail(path: Path, paragraphs: Sequence[str]) -> None:
    message = EmailMessage()
    message["From"], message["Subject"] = "sender@example.org", path.stem
    message.set_content("\n\n".join(paragraphs))
    path.write_bytes(message.as_bytes())


def word(path: Path, paragraphs: Sequence[str]) -> None:
    printable = ("".join(filter(str.isprintable, paragraph)) for paragraph in paragraphs)
    body = "".join(f"<w:p><w:r><w:t>{html.escape(paragraph)}</w:t></w:r></w:p>" for paragraph in printable)
    main = f'Type="{_OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
        "_rels/.rels": f'<Relationships xmlns="{_OOXML}/package/2006/relationships"><Relationship Id="a" {main}/>'
        "</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main"><w:body>{body}</w:body>'
        "</w:document>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, part in parts.items():
            package.writestr(name, part)


def pdf(path: Path, paragraphs: Sequence[str], per_page: int = 10) -> None:
    pages = [paragraphs[start : start + per_page] for start in range(0, len(paragraphs), per_page)]
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for on_page in pages:
        words = " ".join(on_page).encode("ascii", "ignore").translate(None, b"()\\").decode().split()
        lines = "".join(f"({' '.join(words[at : at + 18])})' " for at in range(0, len(words), 18))
        stream = f"BT/F 8 Tf 10 TL 30 810 Td{lines}ET"
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    parts, table, size = ["%PDF-1.4\n"], "", 9
    for number, body in enumerate(objects, 1):
        parts.append(f"{number} 0 obj{body} endobj\n")
        table, size = f"{table}{size:010} 00000 n \n", size + len(parts[-1])
    count = len(objects) + 1
    parts.append(
        f"xref\n0 {count}\n{0:010} 65535 f \n{table}trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF"
    )
    path.write_bytes("".join(parts).encode())


Kinds = list[tuple[str, Callable[[Path, Sequence[str]], None]]]
PLAIN: Kinds = [("txt", text)]
MIXED: Kinds = [
    *PLAIN * 8,
    *[("md", text)] * 3,
    *[("html", page)] * 5,
    *[("eml", mail)] * 2,
    ("docx", word),
    ("pdf", pdf),
]


def passages(corpus: Corpus, count: int) -> list[str]:
    return [record["text"] for record in islice(records(corpus.path), count)]


def write_folder(folder: Path, corpus: Corpus, count: int, kinds: Kinds) -> Path:
    """Five passages to a file, and a hundred files to a folder."""
    texts = passages(corpus, 5 * count)
    for number in range(len(texts) // 5):
        suffix, write = kinds[number % len(kinds)]
        (folder / f"{number // 100}").mkdir(parents=True, exist_ok=True)
        write(folder / f"{number // 100}" / f"note-{number}.{suffix}", texts[5 * number : 5 * number + 5])
    return folder


def write_joined(path: Path, corpus: Corpus, passages_each: int) -> Path:
    """The corpus as fewer and longer records, each on one topic."""
    with path.open("w") as joined:
        for shard in corpus.shards:
            texts = [record["text"] for record in records(shard)]
            for start in range(0, len(texts), passages_each):
                text = "\n\n".join(texts[start : start + passages_each])
                print(json.dumps({"_id": f"{shard.stem}-{start}", "title": "", "text": text}), file=joined)
    return path
