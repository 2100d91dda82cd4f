import json
from base64 import b64encode

import pytest

WESTERN = "Não há tão profunda observação como a do coração – “é verdade”, disse o irmão."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        ("Zażółć gęślą jaźń, proszę państwa, to jest zwykły tekst po polsku.", "cp1250"),
        ("Договор подписан вчера, копия лежит в архиве на втором этаже.", "cp1251"),
        ("Договор подписан вчера, копия лежит в архиве на втором этаже.", "koi8-r"),
        ("東京都の報告書は、来週の会議で配ります。", "cp932"),
        ("東京都の報告書は、来週の会議で配ります。", "iso2022_jp"),
        ("我们的报告将在下周的会议上分发给大家。", "gbk"),
    ],
)
def test_encodings(only, text, encoding):
    assert only("a.csv", f"{text}\r\n{text}".encode(encoding)).pages[0].text == f"{text}\n{text}"


@pytest.mark.parametrize("word", ["Straße", "don’t", "naïve", "università", "£20", "Göteborg"])
def test_one_accent_is_read_as_windows_wrote_it(only, word):
    text = f"The {word} report for the lab."
    assert only("a.txt", text.encode("cp1252")).pages[0].text == text


def test_padding_and_wrong_labels(only):
    assert only("a.txt", b"written before the crash" + bytes(400)).pages[0].text == "written before the crash"
    mail = "Subject: a\nContent-Type: text/plain; charset=iso-8859-1\n\nGrüße"
    assert only("a.eml", mail).pages[0].text == "Grüße"


@pytest.mark.parametrize(("word", "label"), [("通知", "gb2312"), ("체크", "euc-kr")])
def test_a_right_label_holds_where_a_short_word_passes_for_utf_8(only, word, label):
    assert only("a.eml", f"Subject: =?{label}?B?{b64encode(word.encode(label)).decode()}?=\n\nbody").title == word


def test_the_encoding_is_not_judged_by_the_start_alone(only):
    assert only("a.txt", b"plain words\n" * 30_000 + WESTERN.encode("cp1252")).pages[0].text.endswith(WESTERN)


def test_a_stray_byte_spoils_only_itself(only):
    text = only("a.txt", (WESTERN * 20).encode() + b"\xff" + WESTERN.encode()).pages[0].text
    assert text.startswith(WESTERN)
    assert text.endswith(WESTERN)


def test_terminal_colours_are_dropped(only):
    assert only("build.log", "\x1b[31mfailed\x1b[0m twice").pages[0].text == "failed twice"


def test_markdown(only):
    note = only("a.md", "# Plans\r\n\r\nSee [the map](https://example.org/m) first, and `a[i](x)`.")
    assert note.title == "Plans"
    assert note.pages[0].text == "Plans\n\nSee the map first, and `a[i](x)`.\n\nhttps://example.org/m"
    post = only("a.markdown", '---\ntitle: "Spring"\nauthor: Ann\ndate: 1970-01-02\n---\n# Other')
    assert (post.type, post.title, post.author, post.date) == ("md", "Spring", "Ann", 86400)
    marked = "## A\n\n**heat**ing, 2**8 or 2**9\n| a |\n|---|\n```\n# b **c**\n```"
    assert only("a.md", marked).pages[0].text == "A\n\nheating, 2**8 or 2**9\n| a |\n```\n# b **c**\n```"
    assert only("a.md", "Words first.\n\n# Later").title == ""


def test_a_notebook_gives_sources_and_results_but_no_pictures(only):
    outputs = [{"text": ["forty", "-two\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    outputs += [{"ename": "KeyError", "evalue": "k"}]
    cells = [{"cell_type": "markdown", "source": "# Run"}, {"cell_type": "code", "source": ["f()"], "outputs": outputs}]
    notebook = only("a.ipynb", json.dumps({"cells": cells}))
    assert notebook.title == "Run"
    assert notebook.pages[0].text == "Run\n\n```\nf()\n```\n\nforty-two\n\n<Figure>\n\nKeyError: k"


def test_html_reads_as_it_looks(only):
    page = only(
        "a.htm",
        "<title> The\nmenu </title><meta name=Author content=Ann><meta name=date content=1970-01-02>"
        "<style>p {}</style><script src='a.js'/><h1>Caf<b>&eacute;</b></h1><!-- no --><p>one\n two<br>three"
        "<script>hidden()</script><ul><li>a<li>b</ul><table><tr><td>c<td>d<tr><td>e</table><pre>x\n  y</pre>",
    )
    assert (page.type, page.title, page.author, page.date) == ("html", "The menu", "Ann", 86400)
    assert page.pages[0].text == "Café\n\none two\nthree\n\na\nb\n\nc\td\ne\n\nx\n  y"


def test_a_pages_description_is_part_of_its_text(only):
    assert only("a.html", "<meta name=description content=Tides><p>Body").pages[0].text == "Body\n\nTides"


def test_deep_html(only):
    assert only("a.html", "<span>" * 5000 + "deep").pages[0].text == "deep"


def test_rtf_keeps_what_is_beside_the_body(only, reasons):
    letter = only(
        "a.rtf",
        rb"{\rtf1\ansi\ansicpg1251{\info{\title \'c4\'ee\'ec}{\author Ann}{\creatim\yr1970\mo1\dy2}}{\header Top}"
        rb"One{\footnote Below} two {\pict\bin3 }}}}{\field{\*\fldinst{HYPERLINK x}}{\fldrslt link}} "
        b"\xe4\xe0 \\u-10179?\\u-8704?\\par a\\cell b\\cell\\row}",
    )
    assert (letter.title, letter.author, letter.date) == ("Дом", "Ann", 86400)
    assert letter.pages[0].text == "One two link да 😀\na\tb\t\n\nTop\n\nBelow"
    assert reasons("cut.rtf", r"{\rtf1 The start") == [("", "damaged")]
