from harness.diagnosis.presenting import presented
from harness.trace.model import Trace
from tests.html_samples import finding


def test_a_finding_without_a_host_keeps_the_hosts_of_those_merged_into_it(tmp_path):
    (merged,) = presented([finding(host=None), finding(host="web1")], Trace(), tmp_path)

    assert merged.hosts == ("web1",)
