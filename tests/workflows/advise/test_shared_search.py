import bagwise
from bagwise.learners import knn, protocol


def test_a_pool_of_knn_members_shares_one_search_however_large_the_table(monkeypatch):
    monkeypatch.setattr(protocol, "_VALUES_PER_TASK", 1)
    searched, add_votes = [], knn.add_votes

    def counting(stored, voters, queries, votes):
        searched.append(len(queries))
        add_votes(stored, voters, queries, votes)

    monkeypatch.setattr(knn, "add_votes", counting)
    curve = bagwise.size_curve("knn", *bagwise.read_data("iris"), pool=50)
    assert sum(searched) == 2 * curve.repeats * curve.rows  # The single model's, and the pool's.
