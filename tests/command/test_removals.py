"""A map's `member: null` and select's exclusions fail closed."""

import json
import random
import unicodedata
from pathlib import Path

import pytest
from destination import managed
from harness import lines, mapper, of_type, parse, record, run, schema

SECRET = "SECRET"
BARE = {"format": "jsonl"}


def by_map(*names, stream="events", keep=(), **more):
    return {"map": {"stream_maps": {stream: dict.fromkeys(names) | {"__keep__": list(keep)}}} | more}


def by_select(*names, stream="events", keep=(), **more):
    patterns = ["*", *(f"!{stream}.{name}" for name in names), *(f"{stream}.{name}" for name in keep)]
    return {"select": {"patterns": patterns} | more}


@pytest.fixture(params=[by_map, by_select])
def removing(request):
    return request.param


def records_of(done):
    return [message["record"] for message in of_type(parse(done.stdout), "RECORD")]


def replay(stages, *values, status=0, **pipeline):
    done = run({"input": BARE, "stages": stages} | pipeline, stdin=lines(*values), status=status)
    assert SECRET not in done.stdout.decode() + done.stderr
    return done


def declaring(*paths, stream="events", keys=()):
    body = {"type": "object", "properties": {}}
    for path in paths:
        parent = body
        for name in path.split("."):
            parent = parent.setdefault("properties", {}).setdefault(name, {})
    return {"type": "SCHEMA", "stream": stream, "schema": body, "key_properties": list(keys)}


@pytest.mark.parametrize(
    ("name", "value", "left"),
    [
        ("credit_card", {"creditCard": SECRET, "Credit Card": SECRET, "CREDIT-CARD": SECRET}, {}),
        ("user.phone", {"User": {"Phone": SECRET, "city": "x"}, "user_phone": SECRET}, {"User": {"city": "x"}}),
        ("user__phone", {"user": [[{"phone": SECRET}], 1]}, {"user": [[{}], 1]}),
        ("prénom", {unicodedata.normalize("NFD", "Prénom"): SECRET}, {}),
        ("_id", {"_id": SECRET, "id": 1}, {"id": 1}),
        ("user._id", {"user": {"_id": SECRET, "id": 1}}, {"user": {"id": 1}}),
        ("votes.-1", {"votes": {"-1": SECRET, "+1": 1, "1": 2}}, {"votes": {"+1": 1, "1": 2}}),
        ("payload.email", {"payload": "\n" + json.dumps([{"email": SECRET}])}, {"payload": "[{}]"}),
        ("line2.email", {"line1": {"n": 1}, "Line2": {"email": SECRET}}, {"line1": {"n": 1}, "Line2": {}}),
        ("payload.email", {"payload": json.dumps({"email": SECRET, "n": 1})}, {"payload": '{"n":1}'}),
        ("payload.email", {"payload": '{ "n": 1 }', "payload_email": SECRET}, {"payload": '{ "n": 1 }'}),
    ],
)
def test_a_member_goes_in_every_spelling_and_nothing_else_does(removing, name, value, left):
    done = replay([removing(name)], value)
    assert (records_of(done), done.stderr) == ([left], "")


@pytest.mark.parametrize(
    ("glob", "gone", "kept"),
    [
        ("*_id", ["user_id", "userId", "USER-ID"], ["id", "paid"]),
        ("*Token", ["token", "access_token", "accessToken"], ["tokenizer"]),
        ("*ssn*", ["SSN", "userSsn"], ["class_name"]),
        ("creditcard*", ["credit_card_number", "CreditCard"], ["credit"]),
        ("phone[0-9]", ["Phone1", "phone2"], ["phone"]),
        ("[A-Z]*", ["Upper"], ["lower"]),
        ("car[d]", ["Card"], ["cards"]),
        ("user.*", [], ["user_id", "userAgent"]),
    ],
)
def test_a_glob_follows_the_words_of_a_name(glob, gone, kept):
    value = dict.fromkeys(gone, SECRET) | dict.fromkeys(kept, 1)
    assert records_of(replay([by_select(glob)], value)) == [dict.fromkeys(kept, 1)]


def test_a_glob_enters_arrays_and_what_a_flatten_has_made_text():
    value = {"lines": [{"sku": 1, "giftNote": SECRET}]}
    assert records_of(replay([by_select("*note")], value)) == [{"lines": [{"sku": 1}]}]
    assert records_of(replay(["flatten", by_select("*note")], value)) == [{"lines": '[{"sku":1}]'}]


@pytest.mark.parametrize("flatten", [{"separator": "$"}, {"max_key_length": 12}])
@pytest.mark.parametrize("flatten_first", [False, True])
def test_the_pipelines_own_flat_names_count(removing, flatten, flatten_first):
    value = {"billing_address": {"phone": SECRET}, "n": 1}
    [column, _] = records_of(run({"input": BARE, "stages": [{"flatten": flatten}]}, stdin=lines(value)))[0]
    for name in (column, "billing_address.phone"):
        stages = [removing(name), {"flatten": flatten}]
        assert records_of(replay(stages[::-1] if flatten_first else stages, value)) == [{"n": 1}]


@pytest.mark.parametrize("separator", ["_", "__"])
def test_an_object_goes_though_a_flatten_has_opened_it(removing, separator):
    stages = [{"flatten": {"separator": separator}}, removing("email")]
    assert records_of(replay(stages, {"email": {"home": SECRET}, "email_ok": 1})) == [{"email_ok": 1}]


def test_a_member_is_found_by_any_column_that_a_table_gave_it(removing, lake):
    value = {"id": 1, "votes": {"+1": SECRET, "-1": 2}, "a": SECRET}
    chosen = managed(column_names={"a": "answer"})
    lake.load([value], stages=chosen)
    columns = [name for name, held in lake.rows("events", "id")[0].items() if held == SECRET]
    assert len(columns) == 2
    lake.forget()
    lake.load([value], stages=[removing(*columns), *chosen])
    assert SECRET not in str(lake.rows("events", "id"))


def test_another_spelling_stays_if_it_is_a_key_or_named_or_declared_beside_the_exact_one(removing):
    def left(stage, declaration):
        given = record("events", user_id=1, userId=2, UserID=3)
        declared, kept = parse(run({"stages": [stage]}, stdin=lines(declaration, given)).stdout)
        assert set(declared["schema"]["properties"]) <= set(kept["record"])
        return list(kept["record"])

    assert left(removing("user_id"), declaring("userId", "UserID")) == []
    assert left(removing("user_id"), declaring("userId", keys=["userId"])) == ["userId"]
    assert left(removing("user_id", keep=["UserID"]), declaring("userId")) == ["UserID"]
    assert left(removing("user_id"), declaring("user_id", "userId")) == ["userId"]


def test_what_later_stages_are_told_to_use_stays(removing, lake):
    stages = [
        removing("user.id", "tenant_name"),
        {"split": {"stream": "{tenantName}"}},
        *managed(primary_key="user_id"),
    ]
    lake.load([{"user": {"id": SECRET}, "userId": 1, "tenantName": "t"}], stages=stages)
    [row] = lake.rows("t", "user_id")
    assert (row["user_id"], SECRET in str(row)) == (1, False)


LOOK_ALIKES = [
    ("emial", {"email": SECRET}, "email"),
    ("email", {"user": {"Email": SECRET}}, "user.Email"),
    ("email", {"contacts": [{"n": 1}, {"email": SECRET}]}, "contacts.email"),
    ("email", {"by_id": {"u1": {"n": 1}, "u2": {"email": SECRET}}}, "by_id.u2.email"),
    ("user.phone", {"phone": SECRET}, "phone"),
    ("usr.phone", {"user": {"phone": SECRET}}, "user.phone"),
    ("user_phnoe", {"user": {"phone": SECRET}}, "user.phone"),
    ("user_phone", {"data": {"user": {"phone": SECRET}}}, "data.user.phone"),
    ("telephone", {"téléphone": SECRET}, "téléphone"),
]


@pytest.mark.parametrize(("name", "value", "path"), LOOK_ALIKES)
def test_a_look_alike_stops_the_run_unless_it_is_named(removing, name, value, path):
    done = replay([removing(name)], {"n": 1}, value, status=2, errors={"reject_file": "bad.jsonl"})
    assert records_of(done) == [{"n": 1}]
    assert f':2: error: stream "events" has the member "{path}"' in done.stderr
    assert not Path("bad.jsonl").exists() or not Path("bad.jsonl").read_text()
    replay(["flatten", removing(name)], value, status=2)
    named = run({"input": BARE, "stages": [removing(name, keep=[path])]}, stdin=lines(value))
    assert records_of(named) == [value]


@pytest.mark.parametrize("glob", ["*emial*", "adress.*", "*.user_email"])
def test_a_glob_has_look_alikes_too(glob):
    replay([by_select(glob)], {"userEmail": SECRET, "address": {"street": SECRET}}, status=2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ip", {"id": 1}),
        ("user.ip", {"user": {"id": 1}, "user_id": 1}),
        ("phone1", {"phone2": 1, "phone": 2}),
        ("billing.phone", {"shipping": {"phone": 1}}),
    ],
)
def test_a_removal_that_nothing_is_like_only_warns(removing, name, value):
    done = replay([removing(name)], value)
    assert records_of(done) == [value]
    assert done.stderr.count("matched nothing") == 1
    assert run({"stages": [removing(name)]}, stdin=lines(declaring("n"))).stderr == ""


@pytest.mark.parametrize(
    "messages",
    [
        [declaring("email"), record("events", emails=1)],
        [declaring("email"), declaring("n"), record("events", emails=1)],
        [declaring("n"), record("events", emails=1, EMail=SECRET)],
        [declaring("n"), record("events", email=SECRET), declaring("m"), record("events", emails=1)],
    ],
    ids=["schema", "earlier schema", "same record", "earlier record"],
)
def test_a_look_alike_passes_once_the_member_itself_was_there(removing, messages):
    done = run({"stages": [removing("email")]}, stdin=lines(*messages))
    assert (records_of(done)[-1], done.stderr) == ({"emails": 1}, "")


def test_a_member_that_is_not_written_anyway_still_counts_and_its_look_alike_does_not():
    filtering = {"map": {"stream_maps": {"events": {"emial": None, "phone": None, "__filter__": "n"}}}}
    values = {"n": 0, "email": SECRET, "phone": SECRET}, {"n": 1, "phones": 1}
    assert records_of(replay([filtering], *values)) == [values[1]]
    picking = {"select": {"patterns": ["events.n", "events.*nes", "!events.emial", "!events.phone"]}}
    assert records_of(replay([picking], *values)) == [{"n": 0}, values[1]]
    assert records_of(replay([by_map("emails"), by_select("email")], {"email": SECRET})) == [{}]


def test_another_streams_member_proves_nothing(removing):
    messages = schema("a"), schema("b"), record("a", email=SECRET), record("b", to={"email": SECRET})
    assert (
        SECRET.encode() not in run({"stages": [removing("email", stream="*")]}, stdin=lines(*messages), status=2).stdout
    )


@pytest.mark.parametrize("split", [[], [{"split": {"stream": "t_{id}"}}]], ids=["whole", "split"])
def test_an_earlier_load_had_the_member(removing, out, split):
    stages = [removing("email"), *split]
    out.load([{"id": 2, "emails": 1}], stages=stages, status=2)
    out.load([{"id": 1, "email": SECRET}], stages=stages)
    assert out.load([{"id": 2, "emails": 1}], stages=stages).counts["written"] == 1


def test_so_had_a_load_from_before_the_removal(removing, out):
    out.load([{"id": 1, "email": "old"}])
    out.load([{"id": 2, "emails": 1}], stages=[removing("email")])
    assert out.ids() == [1, 2]


SPLIT = {"split": {"stream": "{k}_{@stream}"}}


@pytest.mark.parametrize(
    ("before", "settings", "after"),
    [
        ([], {"stream": "event"}, []),
        ([], {"stream": "Events"}, []),
        ([], {"stream": "evnets*"}, []),
        ([], {"stream": "public-events"}, []),
        ([], {"stream": "*", "streams": ["event"]}, []),
        ([SPLIT], {"stream": "events"}, []),
        ([SPLIT], {"stream": "*", "streams": ["events"]}, []),
        ([], {"stream": "a_events"}, [SPLIT]),
        ([], {"stream": "log"}, [{"select": {"rename": {"events": "log"}}}]),
    ],
)
def test_a_removal_under_another_name_of_the_stream_stops_at_the_member(removing, before, settings, after):
    stages = [*before, removing("user.email", **settings), *after]
    done = replay(stages, {"k": "a"}, {"k": "a", "user": {"eMail": SECRET}}, status=2)
    assert records_of(done) == [{"k": "a"}]
    assert 'events" has the member "user.eMail"' in done.stderr


def test_a_look_alike_stream_passes_if_it_is_named_or_the_real_one_had_the_member(removing, lake):
    real, other = [declaring("email", stream="user")], [declaring("n", stream="users"), record("users", email="x")]
    stages = [removing("email", stream="user")]
    run({"stages": stages}, stdin=lines(*other, *real), status=2)
    assert records_of(run({"stages": stages}, stdin=lines(*real, *other))) == [{"email": "x"}]
    assert records_of(run({"stages": [removing("email", stream="use[r]")]}, stdin=lines(*other))) == [{"email": "x"}]
    lake.load([declaring("n", stream="user"), record("user", n=1, email=SECRET)], stages=stages)
    assert lake.load(other, stages=stages).counts["written"] == 1


def test_naming_the_stream_does_not_excuse_an_exclusion_that_can_never_apply():
    replay([{"select": {"patterns": ["events", "!event.email"]}}], {"email": SECRET}, status=2)


@pytest.mark.parametrize(
    "stage",
    [
        {"map": {"stream_maps": {"event": None}}},
        {"map": {"stream_maps": {"event": {"email": "md5(email)"}}}},
        {"select": {"patterns": ["*", "!event"]}},
    ],
)
def test_so_does_a_mistyped_stream_that_is_removed_or_masked(stage):
    replay([stage], {"email": SECRET}, status=2)


def test_a_later_entry_lifts_a_removal_only_on_purpose():
    def stage(own):
        return {"map": {"stream_maps": {"*": {"email": None}, "events": own}}}

    assert '"events" cancels the removal of "email"' in replay([stage({"n": "1"})], {"email": SECRET}, status=2).stderr
    assert records_of(replay([stage({"Email": None})], {"email": SECRET})) == [{}]
    for own in ({}, {"__keep__": ["email"], "__filter__": "True"}, {"email": "self"}):
        assert records_of(replay([stage(own)], {"email": "x"})) == [{"email": "x"}]


def test_a_removal_reaches_into_what_the_map_sets():
    entry = {"user": "user or {}", "user.phone": None, "n": "tags.pop()", "__alias__": "people"}
    done = replay(
        [{"map": {"stream_maps": {"ev*": entry}}}], {"user": {"phone": SECRET}, "userPhone": SECRET, "tags": [1]}
    )
    assert records_of(done) == [{"user": {}, "tags": [], "n": 1}]


@pytest.mark.parametrize(("name", "stream", "status"), [("Email", "s", 0), ("emial", "s", 2), ("email", "S", 2)])
def test_no_batch_is_passed_on_unread(removing, name, stream, status):
    Path("rows.jsonl").write_bytes(lines({"id": 1, "email": SECRET}))
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["rows.jsonl"]}
    done = run({"stages": [removing(name, stream=stream)]}, stdin=lines(schema(), batch), status=status)
    assert b"BATCH" not in done.stdout
    assert records_of(done) == [{"id": 1}] * (status == 0)


def test_the_mapper_removes_before_it_flattens():
    archive = lines(declaring("id", "user.Phone", "user.city"), record("events", user={"Phone": SECRET, "city": "x"}))
    flattening = {"flattening_enabled": True, "flattening_max_depth": 1}
    for name in ("user.phone", "user__phone", "user_phone"):
        done = mapper({"stream_maps": {"*": {name: "__NULL__"}}} | flattening, stdin=archive)
        assert b"Phone" not in done.stdout
    assert (
        SECRET.encode()
        not in mapper(
            {"stream_maps": {"*": {"phone": None}}},
            stdin=lines(declaring("id"), record("events", user={"Phone": SECRET})),
            status=2,
        ).stdout
    )


def test_a_catalogs_deselection_follows_the_same_rules():
    def stages(*path, listed=("email", "user_id", "user.id")):
        marks = [([], True), ([step for name in path for step in ("properties", name)], False)]
        metadata = [{"breadcrumb": breadcrumb, "metadata": {"selected": flag}} for breadcrumb, flag in marks]
        entry = {"stream": "events", "schema": declaring(*listed)["schema"], "metadata": metadata}
        Path("catalog.json").write_text(json.dumps({"streams": [entry]}))
        return [{"select": {"catalog": "catalog.json"}}]

    value = {"email": 1, "user_id": 2, "user": {"id": 3}}
    assert records_of(replay(stages("user_id"), value | {"userId": SECRET})) == [{"email": 1, "user": {"id": 3}}]
    assert '"email"' in replay(stages("emial"), value | {"email": SECRET}, status=2).stderr


@pytest.mark.parametrize("seed", range(6))
def test_the_stop_is_at_the_same_line_on_any_schedule(removing, seed):
    rng = random.Random(seed)
    values = [{"n": n} for n in range(400)]
    real, alike = rng.sample(range(400), 2)
    for n in range(real, 400, 7):
        values[n]["email"] = SECRET
    for n in range(alike, 400, 5):
        values[n]["emails"] = n
    for threads, chunk in ((1, 1 << 20), (4, 50), (8, 700)):
        pipeline = {"input": BARE, "stages": [removing("email")]}
        done = run(
            pipeline, "--threads", threads, "--chunk-size", chunk, stdin=lines(*values), status=2 * (alike < real)
        )
        assert len(records_of(done)) == (alike if alike < real else 400)


FIELDS = [["credit", "card"], ["e", "mail"], ["prénom"], ["home", "phone", "number"], ["owner"], ["contact", "info"]]


def spelt(rng, words):
    capitals = [word.capitalize() for word in words]
    name = rng.choice(["_", "-", " ", ""]).join(rng.choice([words, capitals, [word.upper() for word in words]]))
    return unicodedata.normalize(rng.choice(["NFC", "NFD"]), name)


def hiding(rng, path):
    """An object with a secret at some spelling and nesting of `path`, and a public value beside it."""
    joined = rng.randint(1, len(path))
    name = rng.choice(["_", "__", "."]).join(spelt(rng, words) for words in path[:joined])
    if joined == len(path):
        return {name: rng.choice([SECRET, [SECRET], {"deeper": SECRET}]), "kept": "public"}
    inner = hiding(rng, path[joined:])
    return {name: rng.choice([inner, inner, [inner], [[inner], inner]])}


def random_case(rng):
    path = rng.sample(FIELDS, rng.randint(1, 3))
    name = rng.choice([".", "_", "__"]).join(spelt(rng, words) for words in path)
    removal = rng.choice([by_map, by_select])(name, stream=rng.choice(["*", "*ents"]))
    flatten = {"flatten": {"max_depth": rng.randint(1, 3), "arrays": rng.choice(["text", "keep"])}}
    flatten["flatten"] |= rng.choice([{}, {"separator": "_", "names": "snake"}])
    stages = [removal, *rng.sample([flatten, SPLIT], rng.randint(0, 2))]
    rng.shuffle(stages)
    return stages, [{"id": n, "k": "a"} | hiding(rng, path) for n in range(12)]


@pytest.mark.parametrize("seed", range(120))
def test_no_spelling_or_nesting_reaches_singer_output(seed):
    rng = random.Random(seed)
    stages, values = random_case(rng)
    declared = rng.random() < 0.5
    messages = [declaring("id", "k"), *(record("events", **value) for value in values)] if declared else values
    done = run({"input": {} if declared else BARE, "stages": stages}, "--chunk-size", 300, stdin=lines(*messages))
    assert SECRET.encode() not in done.stdout
    assert done.stdout.count(b"public") == lines(*values).count(b"public")


@pytest.mark.parametrize("seed", range(8))
def test_no_spelling_or_nesting_reaches_a_table(out, seed):
    stages, values = random_case(random.Random(seed))
    out.load(values, stages=stages)
    stored = str([out.rows(table, "id") for table in out.tables()])
    assert (stored.count(SECRET), stored.count("public")) == (0, lines(*values).count(b"public"))


@pytest.mark.parametrize("before", [[], ["flatten"], [{"flatten": {"separator": "_", "names": "snake"}}]])
def test_an_object_goes_though_it_arrives_flattened(removing, before):
    value = {"n1": 1, "address.street": SECRET, "Address__line1": SECRET, "address__geo__x": SECRET, "address_type": 1}
    assert records_of(replay([*before, removing("address")], value)) == [{"n1": 1, "address_type": 1}]


def test_so_does_one_within_another_or_under_a_glob(removing):
    value = {"user": {"address__street": SECRET, "n": 1}, "user__address.zip": SECRET}
    assert records_of(replay([removing("user.address")], value)) == [{"user": {"n": 1}}]
    assert records_of(replay([by_select("user.*")], {"user__id": SECRET, "user_n": 1})) == [{"user_n": 1}]


@pytest.mark.parametrize(
    ("name", "value", "path"),
    [
        ("email", {"user.email": SECRET}, "user.email"),
        ("email", {"n1": 1, "user2__email": SECRET}, "user2__email"),
        ("adress", {"address__street": SECRET}, "address__street"),
        ("user.phone", {"data": {"user_phone": SECRET}}, "data.user_phone"),
        ("data.user.phone", {"user_phone": SECRET}, "user_phone"),
    ],
)
def test_a_flat_name_at_another_depth_is_a_look_alike(removing, name, value, path):
    assert f'has the member "{path}"' in replay([removing(name)], value, status=2).stderr
    named = run({"input": BARE, "stages": [removing(name, keep=[path])]}, stdin=lines(value))
    assert records_of(named) == [value]


def test_only_a_dot_or_two_underscores_make_a_path_and_only_of_a_member(removing):
    declared = declaring("user__email"), record("events", user__email=SECRET)
    assert SECRET.encode() not in run({"stages": [removing("email")]}, stdin=lines(*declared), status=2).stdout
    assert records_of(replay([removing("email")], {"user_email": 1})) == [{"user_email": 1}]
    child = declaring("email", stream="events__items"), record("events__items", email=1)
    assert records_of(run({"stages": [removing("email")]}, stdin=lines(*child))) == [{"email": 1}]
    custom = declaring("Name", "Name__c"), record("events", Name=SECRET, Name__c=1)
    assert records_of(run({"stages": [removing("Name")]}, stdin=lines(*custom))) == [{"Name__c": 1}]


@pytest.mark.parametrize("name", ["user_phone", "user.phone"])
def test_a_path_and_its_flat_name_both_go_though_both_are_declared(removing, name):
    given = declaring("id", "user_phone", "user.phone"), record("events", user={"phone": SECRET}, user_phone=SECRET)
    done = run({"stages": [removing(name)]}, stdin=lines(*given))
    assert records_of(done) == [{"user": {}}]
    assert b"phone" not in done.stdout


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("email", {"email": SECRET}),
        ("user.email", {"user": {"email": SECRET}}),
        ("phone2", {"n1": 1, "phone2": SECRET}),
    ],
)
def test_an_exclusion_without_its_stream_stops_at_the_member(path, value):
    def selecting(*patterns):
        return [{"select": {"patterns": ["*", *patterns]}}]

    done = replay(selecting(f"!{path}"), {"n": 1}, value, status=2)
    assert records_of(done) == [{"n": 1}]
    assert f'write "!*.{path}"' in done.stderr
    replay(selecting(f"!*.{path}"), value)
    named = run({"input": BARE, "stages": selecting(f"!{path}", f"events.{path}")}, stdin=lines(value))
    assert records_of(named) == [value]


def test_an_excluded_stream_may_come_after_a_member_of_its_name():
    given = declaring("users"), record("events", users=1), schema("users"), record("users", id=1)
    done = run({"stages": [{"select": {"patterns": ["*", "!users"]}}]}, stdin=lines(*given))
    assert records_of(done) == [{"users": 1}]
    inferring = {"input": {"missing_schema": "infer"}, "stages": [{"select": {"patterns": ["*", "!users"]}}]}
    assert records_of(run(inferring, stdin=lines(*given[1::2]))) == [{"users": 1}]


@pytest.mark.parametrize(
    ("name", "member", "settings"),
    [
        ("user_id", "userId", {"column_types": {"userId": "text"}}),
        ("user_id", "userId", {"column_names": {"userId": "uid"}}),
        ("email", "emails", {"column_types": {"emails": "text"}}),
        ("email", "emails", {"column_names": {"emails": "mails"}}),
        ("created", "creates", {"timestamp_column": "creates"}),
    ],
)
def test_what_manage_schema_names_stays(removing, lake, name, member, settings):
    exact = {name: SECRET} if name == "user_id" else {}
    lake.load([{"i": 1, member: "2025-03-04T05:06:07Z"} | exact], stages=[removing(name), *managed(**settings)])
    stored = str(lake.rows("events", "i"))
    assert ("2025" in stored, SECRET in stored) == (True, False)


def test_a_type_does_not_keep_a_path_whose_column_is_removed(removing, lake):
    stages = [removing("user_phone"), *managed(column_types={"user.phone": "text"})]
    lake.load([{"i": 1, "user": {"phone": SECRET}}], stages=stages)
    assert SECRET not in str(lake.rows("events", "i"))


def test_the_implied_key_of_events_stays_if_it_is_only_another_spelling(removing, lake):
    event = {"i": 1, "messageId": "a", "type": "track", "message_id": SECRET}
    lake.load([event, event], stages=[removing("message_id")])
    assert [row["message_id"] for row in lake.rows("events", "i")] == ["a"]
    for value, stages in [
        ({"i": 1, "messageId": SECRET}, [removing("message_id")]),
        (event | {"messageId": SECRET}, [removing("messageId")]),
        (event | {"messageId": SECRET}, [removing("message_id"), *managed(primary_key="i")]),
    ]:
        lake.forget()
        lake.load([value], stages=stages)
        assert SECRET not in str(lake.rows("events", "i"))
