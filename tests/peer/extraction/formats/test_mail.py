from email.message import EmailMessage

import pytest

from peer.extraction import extract, original
from protocol.errors import NotFound


def mail(subject, body="Hello"):
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = subject, "Zoë <z@example.org>", "2 Jan 1970 01:00 +0100"
    message.set_content(body)
    return message


def mbox(*messages):
    return b"".join(b"From - Fri Jan  2 00:00:00 1970\n%s\n" % bytes(message) for message in messages)


def test_attachments_become_labelled_pages(saved, pdf, zipped):
    message = mail("Grüße aus Köln", "See the web version")
    message.add_alternative("<p>The whole story is only here</p>", subtype="html")
    message.add_attachment(pdf([["One"], ["Two"]]), "application", "pdf", filename="Verträge.pdf")
    message.add_attachment(zipped({"a.txt": "Packed"}), "application", "zip", filename="all.zip")
    message.add_attachment(b"\x89PNG\0", "image", "png", filename="logo.png")
    message.add_attachment(b"%PDF-cut", "application", "pdf", filename="cut.pdf")
    message.add_attachment(mail("Earlier", "Forwarded words"))
    extraction = extract(saved("a.eml", bytes(message)))
    (content,) = extraction.contents
    assert (content.title, content.author, content.date) == ("Grüße aus Köln", "Zoë <z@example.org>", 86400)
    first, *attached = content.pages
    assert first.text.endswith("logo.png, cut.pdf\n\nThe whole story is only here")
    assert [page.label for page in attached] == [
        "Verträge.pdf, 1",
        "Verträge.pdf, 2",
        "all.zip/a.txt",
        "attachment.eml",
    ]
    assert [page.text for page in attached[:3]] == ["One", "Two", "Packed"]
    assert "Earlier" in attached[3].text
    assert "Forwarded words" in attached[3].text
    assert [(skip.key, skip.reason) for skip in extraction.skipped] == [("cut.pdf", "damaged")]


@pytest.mark.parametrize("charset", [b"iso-8859-1", b"us-ascii", b"utf-8", b"x-unknown"])
def test_a_wrong_charset_label(only, charset):
    text = "Die schöne Straße führt zum Café – “wirklich”."
    content = only(
        "a.eml", b"Subject: K\xc3\xb6ln\nContent-Type: text/plain; charset=%s\n\n%s" % (charset, text.encode("cp1252"))
    )
    assert (content.title, content.pages[0].text) == ("Köln", text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mail_saved_by_an_editor(only, encoding):
    assert only("a.eml", "Subject: Köln\r\n\r\nHello".encode(encoding)).title == "Köln"


def test_encrypted_mail(reasons):
    data = "Subject: a\nContent-Type: multipart/encrypted; boundary=b\n\n--b\n\nVersion: 1\n--b--\n"
    assert reasons("a.eml", data) == [("", "password")]


def test_keys_survive_other_messages_and_flags(saved):
    first, second, third = mail("One"), mail("Two", "Hello\n\nFrom here on\n>From there"), mail("Two", "Other")
    before = {content.key: content for content in extract(saved("Inbox", mbox(first, second, third, third))).contents}
    assert len(before) == 4
    second["Status"], first["X-Mozilla-Status"] = "RO", "0009"
    path = saved("Inbox", mbox(mail("New"), first, second).replace(b"\n", b"\r\n"))
    new, kept = extract(path).contents
    assert new.key not in before
    assert kept == before[kept.key]
    assert kept.pages[0].text.endswith("From here on\nFrom there")
    assert original(path, kept.key).startswith(b"Subject: Two\r\n")
    with pytest.raises(NotFound):
        original(path, next(iter(before)))
