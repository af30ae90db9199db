"""What the property tests share, so that they are quick and try the same examples every time."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

# Hypothesis mixes in constants from each project module that is imported. That takes seconds, and
# lets any edit change the examples. It has no setting for this.
providers.is_local_module_file = lambda _path: False

# The default alphabet, which Hypothesis takes seconds to work out by encoding every character.
any_character = st.characters(exclude_categories=["Cs"])


def seeded(examples, **options):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, **options
    )
