import pytest

from peer.map.clicks import Click
from peer.map.guide import BEST
from peer.map.logs import read_logs
from protocol.errors import BadInput
from spina.evaluation.map import evaluate, score_cuts


@pytest.fixture(scope="module")
def reports(shared_data):
    return {log.name: evaluate(log.clicks) for log in read_logs(sorted(shared_data.glob("clicks/*.jsonl")))}


def test_cuts_find_joined_sessions(reports):
    assert reports["web-search.jsonl"].cuts.f1 >= 0.8


def test_refitting_lowers_the_roughness_of_held_out_users(reports):
    assert all(report.roughness.after < report.roughness.before for report in reports.values())


def test_where_to_next_uses_the_winner(reports):
    def mean_mrr(name):
        return sum(report.predictors[name].mrr for report in reports.values())

    assert max(reports["web-search.jsonl"].predictors, key=mean_mrr) == BEST


def test_cuts_get_no_hint_from_time():
    clicks = [Click("u", day * 86_400, "glacier", "d", session=str(day)) for day in range(4)]
    cuts = score_cuts(clicks)
    assert (cuts.boundaries, cuts.found, cuts.f1) == (3, 0, 0)


def test_a_users_own_clicks_never_predict_them():
    visits = [(user, day, step) for user in range(6) for day in range(3) for step in range(3)]
    report = evaluate([Click(f"u{u}", day * 86_400 + step, "glacier", f"own-{u}-{step}") for u, day, step in visits])
    assert (report.steps, report.predictable) == (36, 0)


def test_one_user_cannot_be_held_out():
    with pytest.raises(BadInput, match="holding users out"):
        evaluate([Click("u", step, "glacier", f"d{step}") for step in range(30)])
