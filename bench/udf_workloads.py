"""UDF workloads over a table of bank transactions."""

import hashlib
import json
import math
import re
import textwrap
from datetime import datetime

import pandas as pd
from workload import workload

TABLE = """
WITH words AS (SELECT ['late','Refund','card','declined','THANKS','the','a','invoice','café','transfer',
                       'urgent','of','Rent','salary','to','Zürich','fee','and','monthly','order'] AS w)
SELECT i AS id,
  'AC' || lpad((hash(i, 1) % 900000000)::VARCHAR, 10, '0') AS account,
  CASE WHEN i % 50 = 0 THEN NULL
    ELSE ['Asha','Ravi','José','Mei','Olga','Tomás','Priya','John'][(1 + hash(i, 2) % 8)::INT]
    || ' ' || substr(md5(i::VARCHAR), 1, (4 + hash(i, 3) % 8)::INT) END AS name,
  round(exp((hash(i, 4) % 1300000) / 100000.0), 2) AS amount,
  i / 2 AS balance,
  (hash(i, 5) % 300)::INT AS txn_count,
  (hash(i, 6) % 100000)::INT AS price,
  ['DE','FR','IN','US','BR','JP','GB','ZA'][(1 + hash(i, 7) % 8)::INT] AS country,
  (hash(i, 8) % 1800000) / 10000.0 - 90 AS lat, (hash(i, 9) % 3600000) / 10000.0 - 180 AS lon,
  (4000000000000000 + hash(i, 10) % 999999999999999)::VARCHAR AS card,
  strftime(TIMESTAMP '2024-01-01' + to_seconds((hash(i, 11) % 63000000)::BIGINT), '%d/%m/%Y %H:%M:%S') AS booked,
  '10.' || hash(i, 12) % 256 || '.0.' || i % 256 || ' - - "' || ['GET','POST'][(1 + i % 2)::INT] || ' /api/v1/item/'
    || hash(i, 13) % 99999 || ' HTTP/1.1" ' || [200,200,404,500][(1 + hash(i, 14) % 4)::INT] || ' ' || i % 9000 AS log,
  '{"channel": "' || ['web','app','atm'][(1 + i % 3)::INT] || '", "device": {"os": "v' || hash(i, 15) % 17
    || '", "trusted": true}, "retries": ' || hash(i, 16) % 5 || '}' AS payload,
  array_to_string([w[(1 + hash(i, k) % 20)::INT] FOR k IN range(20, (23 + hash(i, 17) % 9)::INT)], ' ') AS memo
FROM range($rows) t(i), words
"""


@workload("id", "long", "sum(r)", builtin="id * 2", duckdb="id * 2", range_rows=20_000_000)
def double(value):
    return value * 2


@workload("price", "int", "sum(r)", builtin="CAST(price * 1.19D AS INT)", duckdb="trunc(price * 1.19::DOUBLE)::INT")
def add_tax(value):
    return int(value * 1.19)


@workload(
    "balance", "double", "count(r)", where="r < 10.0", builtin="balance * 0.001D", duckdb="balance * 0.001::DOUBLE"
)
def fee_filter(amount):
    if amount is None:
        return None
    return amount * 0.001


CLASSES = "CASE WHEN amount > 100000 THEN 'HIGH' WHEN amount > 10000 THEN 'MEDIUM' ELSE 'LOW' END"


@workload("amount", "string", "sum(length(r))", builtin=CLASSES, duckdb=CLASSES)
def classify(amount):
    if amount > 100000:
        return "HIGH"
    if amount > 10000:
        return "MEDIUM"
    return "LOW"


@workload("name", "string", "max(r)", builtin="upper(name)", duckdb="upper(name)")
def upper_name(name):
    return name.upper() if name else None


@workload("account", "string", "max(r)", builtin="substr(sha2(account, 256), 1, 12)", duckdb="sha256(account)[1:12]")
def mask_account(account_id):
    if account_id is None:
        return None
    return hashlib.sha256(account_id.encode()).hexdigest()[:12]


RISK = "round(amount / 10000 * (least(txn_count, 100) / 100), 2)"


@workload("amount txn_count", "double", "sum(r)", pandas=True, builtin=RISK, duckdb=RISK)
def risk_score(amount: pd.Series, txn_count: pd.Series) -> pd.Series:
    return (amount / 10000 * (txn_count.clip(upper=100) / 100)).round(2)


DISTANCE = """12742 * asin(sqrt(pow(sin(radians(lat - 19.07) / 2), 2)
    + cos(radians(19.07)) * cos(radians(lat)) * pow(sin(radians(lon - 72.88) / 2), 2)))"""


@workload("lat lon", "double", "sum(r)", builtin=DISTANCE, duckdb=DISTANCE)
def distance_km(lat, lon):
    dlat, dlon = math.radians(lat - 19.07), math.radians(lon - 72.88)
    a = math.sin(dlat / 2) ** 2 + math.cos(math.radians(19.07)) * math.cos(math.radians(lat)) * math.sin(dlon / 2) ** 2
    return 12742 * math.asin(math.sqrt(a))


@workload(
    "card",
    "boolean",
    "sum(CAST(r AS INT))",
    builtin="luhn_check(card)",
    duckdb="""list_sum(list_transform(range(16), lambda k: CASE WHEN k % 2 = 1 THEN card[k + 1]::INT
                    ELSE [0,2,4,6,8,1,3,5,7,9][card[k + 1]::INT + 1] END)) % 10 = 0""",
)
def valid_card(number):
    total = 0
    for position, char in enumerate(reversed(number)):
        digit = int(char)
        if position % 2:
            digit = digit * 2 - 9 if digit > 4 else digit * 2
        total += digit
    return total % 10 == 0


REQUEST = re.compile(r'"(\w+) (\S+) HTTP/1\.1" (\d{3})')


@workload(
    "log",
    "string",
    "sum(length(r))",
    builtin=r"""nullif(regexp_extract(log, '"\\w+ (\\S+) HTTP/1\\.1" [45]\\d\\d', 1), '')""",
    duckdb=r"""nullif(regexp_extract(log, '"\w+ (\S+) HTTP/1\.1" [45]\d\d', 1), '')""",
)
def failed_path(line):
    match = REQUEST.search(line)
    if match and int(match.group(3)) >= 400:
        return match.group(2)
    return None


@workload(
    "booked",
    "string",
    "max(r)",
    builtin="date_format(to_timestamp(booked, 'dd/MM/yyyy HH:mm:ss'), 'yyyy-MM-dd')",
    duckdb="strftime(strptime(booked, '%d/%m/%Y %H:%M:%S'), '%Y-%m-%d')",
)
def iso_day(text):
    try:
        return datetime.strptime(text, "%d/%m/%Y %H:%M:%S").strftime("%Y-%m-%d")
    except ValueError:
        return None


@workload(
    "payload",
    "string",
    "sum(length(r))",
    builtin="get_json_object(payload, '$.device.os')",
    duckdb="payload ->> '$.device.os'",
)
def device_os(payload):
    return json.loads(payload).get("device", {}).get("os")


STOP = {"the", "a", "of", "to", "and"}


@workload(
    "memo",
    "string",
    "sum(length(r))",
    builtin="array_join(filter(split(lower(memo), ' '), w -> w NOT IN ('the','a','of','to','and')), '_')",
    duckdb="array_to_string([w FOR w IN string_split(lower(memo), ' ') IF w NOT IN ('the','a','of','to','and')], '_')",
)
def keywords(memo):
    return "_".join(word for word in memo.lower().split() if word not in STOP)


REGION = {
    "DE": "Europe",
    "FR": "Europe",
    "GB": "Europe",
    "IN": "Asia",
    "JP": "Asia",
    "US": "Americas",
    "BR": "Americas",
}
REGIONS = """CASE WHEN country IN ('DE','FR','GB') THEN 'Europe' WHEN country IN ('IN','JP') THEN 'Asia'
    WHEN country IN ('US','BR') THEN 'Americas' ELSE 'Other' END"""


@workload("country", "string", "sum(length(r))", builtin=REGIONS, duckdb=REGIONS)
def region(code):
    return REGION.get(code, "Other")


@workload("account", "string", "max(r)", opaque=True)
def indented(text):
    return textwrap.indent(text, "> ")
