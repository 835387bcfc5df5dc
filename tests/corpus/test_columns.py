"""Tables shaped like real exports: the right date and text, or a question."""

import json
from compression import zstd

import openpyxl
import pandas as pd
import pytest
from helpers import sentences_of
from test_formats import A, B, read, same, write

import lsc_core as lsc

DAYS, UNIX = ["1950-03-02", "1960-11-25"], [-625968000, -287193600]
OTHER = ["A much later and quite different remark.", "One more of those, in other words."]
COMMITTEES = ["Committee on Foreign Affairs and Defence", "Joint Committee on the Public Accounts"]


def table(columns):
    return read(pd.DataFrame(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"created_at": DAYS, "user_join_date": ["2009-01-01", "2010-01-01"]},
        {"date_scraped": ["2021-01-01"] * 2, "createdAt": DAYS, "updated_at": ["2022-01-01"] * 2},
        {"followers": [23000, 1500], "created_utc": UNIX, "retrieved_on": [1500000000] * 2},
        {"views": [1500, 1800], "posted": ["2 March 1950", "11/25/1960"]},
        {"year": [1950, 1960], "date": DAYS, "decade": [1950, 1960], "time": ["10:30:00"] * 2},
        {"year": [1950, 1960], "sitting_date": DAYS},
        {"election_year": [1948, 1958], "date": DAYS},
        {"year": [1950, 1960], "month": ["March", 11], "day": [2, 25]},
        {"Publication Year": [1950, 1960], "Date": DAYS, "Date Added": ["2021-01-01"] * 2},
        {"date": [DAYS[0], None], "pub_date": [None, DAYS[1]]},
        {"date": DAYS, "created_utc": [UNIX[0] - 60, UNIX[1] + 86_400], "time": [1430, 1200]},
        {"address_date": DAYS, "Geburtsjahr": [1900, 1901], "posted_comments": [1500, 23000]},
        {"hdate": DAYS, "candidate": [1500, 1800], "authoryearofbirth": [1900, 1901]},
        {"nap": DAYS, "docket": ["1984-0012", "1985-0013"], "price": ["1984.03", "1500.10"]},
    ],
)
def test_the_date(columns):
    assert table(columns | {"text": [A, B]}).dates.tolist() == [19500302, 19601125]


@pytest.mark.parametrize(
    "columns",
    [
        {"body": COMMITTEES, "speech": [A, B]},
        {"transcript": ["https://example.org/a b", "www.example.org/b.pdf"][::-1][:1] * 2, "speech": [A, B]},
        {"content": ["a.pdf", "b.pdf"], "remarks": [A, B]},
        {"title": OTHER, "selftext": [A, B]},
        {"user_description": OTHER, "full_text": [A, B], "quoted_text": OTHER},
        {"abstract": OTHER, "text": [A, B], "text_id": [1, 2]},
        {"text": [A, B], "body": [A, B]},
        {"committee": COMMITTEES, "said": [A, B]},
    ],
)
def test_the_text(columns):
    assert same(table({"date": DAYS} | columns))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"views": [1500, 1800], "text": [A, B]}, "no date column"),
        ({"likes": [1400000000, 1500000000], "text": [A, B]}, "no date column"),
        ({"time": [1430, 1200], "text": [A, B]}, "no date column"),
        ({"date_scraped": DAYS, "text": [A, B]}, "no date column"),
        ({"posted": ["3/2/15", "4/2/16"], "views": [1500, 1800], "text": [A, B]}, "'3/2/15'.*year in full"),
        (
            {"created": DAYS, "published": DAYS[::-1], "text": [A, B]},
            r"date column \('created', 'published'\)",
        ),
        ({"date": DAYS, "text": ["Hamlet", "Lear"], "speech": [A, B]}, r"text column \('text', 'speech'\)"),
        ({"date": DAYS, "body": COMMITTEES, "said": [A, B]}, r"text column \('body', 'said'\)"),
        (
            {"date": DAYS, "body": ["Senate", "House"], "speech": ["Yes.", "No."]},
            "more than one possible text",
        ),
        ({"date": DAYS, "question": OTHER, "answer": [A, B]}, "more than one possible text"),
        ({"date": DAYS, "text": [A, {"en": B}]}, "row 2: the column 'text' holds a JSON object"),
        ({"date": DAYS, "text": [json.dumps({"en": text}) for text in (A, B)]}, "holds a JSON object"),
        ({"date": [1950] * 300, "year": [1950] * 299 + [1960], "text": A}, "row 300: the dates in .* differ"),
    ],
)
def test_a_doubt_is_a_question(columns, message):
    with pytest.raises(lsc.LscError, match=message):
        table(columns)


FRAME = pd.DataFrame({"date": pd.to_datetime(DAYS), "text": [A, B]})
RECORDS = [{"date": day, "text": text} for day, text in zip(DAYS, [A, B], strict=True)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
POSTS = [{"created_utc": time, "body": text, "score": 1500} for time, text in zip(UNIX, [A, B], strict=True)]
USER = {"created_at": "2009-01-01", "description": OTHER[0], "name": "Jo"}
TWEETS = [{"created_at": r["date"], "full_text": r["text"], "user": USER} for r in RECORDS]
QUOTED = {"created_at": "2009-01-01", "full_text": OTHER[0]}


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("orient", ["columns", "records", "index", "split", "table", "values"])
def test_the_json_of_pandas(tmp_path, orient):
    corpus = read(
        write(
            tmp_path,
            {"a.json": FRAME.to_json(orient=orient, date_format="epoch" if orient != "table" else "iso")},
        )
    )
    assert same(corpus)
    assert corpus.dates.tolist() == [19500302, 19601125]


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": json.dumps(RECORDS[0], indent=2), "b.json": json.dumps(RECORDS[1], indent=2)},
        {"a.json": "".join(json.dumps(record, indent=2) for record in RECORDS)},
        {
            "a.json": json.dumps(
                {"status": "ok", "message": "ok", "date": "2021", "articles": RECORDS}, indent=1
            )
        },
        {"a.json": json.dumps({"response": {"docs": RECORDS, "meta": {"hits": 2}}})},
        {"a.json": json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]})},
        {"a.json": json.dumps({"x1": RECORDS[0], "x2": RECORDS[1]})},
        {"a.json": json.dumps({"date": DAYS, "text": [A, B]})},
        {"a.json": json.dumps([{"date": r["date"], "speeches": [{"text": r["text"]}]} for r in RECORDS])},
        {"a.json": json.dumps([r | {"comments": [{"text": OTHER[0]}]} for r in RECORDS])},
        {"a.json": json.dumps([r | {"date": {"$date": r["date"]}} for r in RECORDS])},
        {"a.json": json.dumps([{"date": r["date"], "fields": {"bodyText": r["text"]}} for r in RECORDS])},
        {"a.json": json.dumps({"data": {"children": [{"kind": "t1", "data": post} for post in POSTS]}})},
        {"a.json": json.dumps({"data": TWEETS, "includes": {"tweets": [QUOTED]}})},
        {"a.jsonl": "\n".join(json.dumps(tweet | {"quoted_status": QUOTED}) for tweet in TWEETS)},
        {"tweets.js": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": t} for t in TWEETS], indent=2)},
        {"dump": LINES},
        {"dump.txt": LINES},
        {"RC_1950.zst": zstd.compress(b"\n".join(json.dumps(post).encode() for post in POSTS))},
        {"RC_1.zst": zstd.compress(json.dumps(POSTS[0]).encode()), "RC_2": json.dumps(POSTS[1])},
        {"r.tsv": f'"date"\t"text"\n"1"\t{DAYS[0]}\t"{A}"\n"2"\t{DAYS[1]}\t"{B}"\n"3"\t{DAYS[1]}\tNA\n'},
    ],
)
def test_shapes(tmp_path, files):
    write(tmp_path, files)
    corpus = read(tmp_path if len(files) > 1 else tmp_path / next(iter(files)))
    assert same(corpus)
    assert corpus.dates.tolist() == [19500302, 19601125]


def test_a_post_without_text_does_not_take_that_of_another(tmp_path):
    posts = [{"created_utc": r["created_utc"], "selftext": r["body"]} for r in POSTS]
    posts += [
        posts[0] | {"selftext": text, "crossposts": [{"selftext": OTHER[0]}]} for text in ("", "[removed]")
    ]
    corpus = read(write(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, posts))}))
    assert same(corpus)
    assert corpus.dropped == {"documents without text": 2}


def test_labels_that_look_the_same_are_the_same():
    names = ["Zoë A", "Zoe\u0308\u00a0A", "Zoë  A\0", "Zoë\nA"]
    frame = pd.DataFrame({"year": [1950, 1960] * 2, "text": ["a b", "b c", "c d", "d e"], "by": names})
    assert read(frame, where="by=zoë a").columns == {"by": ["Zoë A"] * 4}


def test_a_dump_packed_with_the_largest_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert same(read(write(tmp_path, {"a.zst": packer.compress(LINES.encode()) + packer.flush()})))


def test_an_object_is_no_text_but_its_field_may_be():
    records = [{"date": r["date"], "content": {"rendered": r["text"]}} for r in RECORDS]
    with pytest.raises(lsc.LscError, match=r"JSON object.*--text-column content\.rendered"):
        read(records)
    assert same(read(records, text_column="content.rendered"))


def test_sheets_with_different_headings(tmp_path):
    workbook = openpyxl.Workbook()
    sheets = {
        "log": [["date", "change"], [2021, OTHER[0]]],
        "letters": [["date", "text"], [1950, "the old mill_x000D_\nby the river"]],
        "speeches": [["date", "speech"], [1960, B]],
        "1970": [["speaker", "remarks"], ["Jo", A]],
    }
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    corpus = read(tmp_path)
    assert corpus.years.tolist() == [1950, 1960, 1970]
    assert " ".join(word for words in sentences_of(corpus) for word in words).startswith(
        "the old mill by the river"
    )
    assert corpus.columns["sheet"] == ["letters", "speeches", ""]
    assert corpus.dropped == {"sheets without the table": 1}


def test_every_label_is_kept_whatever_the_order_of_the_rows():
    rows = [
        {"id": i, "year": 1950 + i % 20, "text": f"a b {i}", "country": f"c{i % 190}"} for i in range(400)
    ]
    rows[-1] |= {"user": {"name": "Jo"}, **dict.fromkeys("cdefghij", "x")}
    for ordered in (rows, sorted(rows, key=lambda row: row["country"])):
        columns = read(ordered, clean="none").columns
        assert columns["country"] == [f"c{int(i) % 190}" for i in columns["id"]]
        assert len(columns["id"]) == 400
        assert columns["user.name"].count("Jo") == columns["j"].count("x") == 1


PEOPLE = pd.DataFrame(
    {
        "year": [1950, 1960] * 3,
        "text": ["a b", "b c", "c d", "d e", "e f", "f g"],
        "Genre": ["News", "News", "fiction", "fiction", "law", "law"],
        "speaker": ["Menzies, Robert"] * 4 + ["Holt"] * 2,
        "term": [1, 1, 2, 2, 3, None],
    }
)


@pytest.mark.parametrize(
    ("where", "genres"),
    [
        ("genre=news", {"News"}),
        ("Genre = news, law", {"News", "law"}),
        (["genre=news", "genre=law"], {"News", "law"}),
        (["genre=fiction,law", "speaker=Menzies, Robert"], {"fiction"}),
        ('speaker="Menzies, Robert",Holt', {"News", "fiction", "law"}),
        ({"genre": ["news", "law"], "speaker": "Holt"}, {"law"}),
        ({"term": 2}, {"fiction"}),
    ],
)
def test_where(where, genres):
    corpus = read(PEOPLE, where=where)
    assert set(corpus.columns["Genre"]) == genres
    assert corpus.dropped.get("documents that --where did not select", 0) == 6 - 2 * len(genres)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("genres=news", "Did you mean 'Genre'"),
        ("genre=news,fictoin", "'fictoin' in 'genre'. Did you mean 'fiction'"),
        ("genre=poetry", "It has 'News', 'fiction', 'law'"),
        ("year=1950", "--years"),
        ("news", "COLUMN=VALUE"),
        (["genre=news", "speaker=Holt"], "all the conditions"),
    ],
)
def test_a_wrong_condition(where, message):
    with pytest.raises(lsc.LscError, match=message):
        read(PEOPLE, where=where)


def test_a_comma_that_may_be_part_of_a_label():
    frame = PEOPLE.assign(city=["Paris"] * 2 + ["Paris, Texas"] * 4)
    with pytest.raises(lsc.LscError, match="Put quotes"):
        read(frame, where="city=Paris, Texas")
    assert len(read(frame, where='city="Paris, Texas"').dates) == 4
