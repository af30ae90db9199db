from harness.runner.output import KEPT_AT_EACH_END, BoundedOutput


def test_long_output_is_cut_between_lines():
    output = BoundedOutput()
    for _ in range(3):
        output.add(b"0123456\n" * (KEPT_AT_EACH_END // 8) + b"01")

    lines = set(output.text().splitlines())

    assert {line for line in lines if "left out" not in line} <= {"0123456", "010123456", "01"}
    assert any("left out" in line for line in lines)
