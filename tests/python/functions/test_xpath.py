import pytest
from pyspark.sql import functions as F

DOCUMENTS = [
    '<a id="7"><b>1</b><b k="é"> 2.5 </b><b>x&amp;<![CDATA[<y>]]>z</b><c><b>-3</b></c><!--note--><?do it?></a>',
    '<?xml version="1.0" encoding="ISO-8859-1"?><a><b>é</b><b/></a>',
    '<a xmlns="urn:x" xmlns:p="urn:p"><b>1e3</b><p:b p:k="1">70000</p:b></a>',
    "<a><q:b>5</q:b><b>3000000000</b></a>",
    "",
    None,
]
FUNCTIONS = ["xpath_string", "xpath_boolean", "xpath_short", "xpath_int", "xpath_long", "xpath_float", "xpath_number"]


def rows_or_failure(frame):
    """Spark gives these failures no condition, and PySpark no class of their own."""
    try:
        return [frame.dtypes, frame.collect()]
    except Exception as error:
        if "Invalid XPath" in str(error) or "XML document" in str(error) or "Error loading expression" in str(error):
            return "fails"
        raise


def accepted(path):
    """The documents for which `path` is not refused."""
    refused = ":b>" if "//b" in path else "1e3" if any(sign in path for sign in "<=>") else None
    return [text for text in DOCUMENTS if not (refused and refused in str(text))]


def documents(spark, texts):
    return spark.createDataFrame([(text,) for text in texts], "x string")


@pytest.mark.parametrize(
    "path", ["a/b/text()", "a/b", "//@*", "//b[last()]/text()", "a/node()", "a/none", "/", "a/*/text()", "count(a)", ""]
)
def test_lists(spark, expect, path):
    expect(lambda: rows_or_failure(documents(spark, accepted(path)).select(F.xpath("x", F.lit(path)))))


@pytest.mark.parametrize(
    "path",
    [
        *["a/b", "a/b[2]", "a/b[3]", "a/*[2]", "a/@id", "a/none", "sum(a/b[position() < 3])", "count(//b)"],
        *[
            "a/b = 1",
            "0.0000001",
            "number('1000000000000000000000')",
            "string(sum(a/b[. = 2.5]))",
            "a/b[last() - 1]",
            "local-name(a/*[2])",
        ],
        *["concat(a/b, '!', string-length(a/b))", "a/b[. > 2]", "a[", "nope()", "$v", ""],
    ],
)
def test_values(spark, expect, path):
    columns = [getattr(F, name)("x", F.lit(path)) for name in FUNCTIONS]
    expect(lambda: rows_or_failure(documents(spark, accepted(path)).select(*columns)))


@pytest.mark.parametrize(
    "text",
    [
        "<a><b></a>",
        "plain",
        "<a>&nope;</a>",
        "<!DOCTYPE a><a>1</a>",
    ],
)
def test_odd_documents(spark, expect, text):
    expect(lambda: rows_or_failure(documents(spark, [text]).select(F.xpath_string("x", F.lit("a")))))


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "{file}">]><a>&e;</a>', "a"),
        ('<!DOCTYPE a SYSTEM "{file}"><a>&e;</a>', "a"),
        ("<a>1.1</a>", "a * 3"),
        ("<a>1e3</a>", "a > 1"),
        ("<p:a/>", "//a"),
        ("<p:a/>", "p:a"),
        ("<p:a/>", "name(*)"),
    ],
)
def test_what_could_differ_from_java_or_read_a_file_is_refused(spark, text, path, tmp_path):
    file = tmp_path / "outside.dtd"
    file.write_text('<!ENTITY e "outside">')
    with pytest.raises(Exception, match="FIRESTEEL_UNSUPPORTED"):
        documents(spark, [text.format(file=file.as_uri())]).select(F.xpath_string("x", F.lit(path))).collect()


@pytest.mark.parametrize("call", ["xpath(x, x)", "xpath_double(x, null)", "xpath_double('<a>1</a>', 'a')"])
def test_the_path_is_a_constant(spark, expect, call):
    expect(lambda: documents(spark, ["<a/>"]).selectExpr(call))
