import pytest

pytest.register_assert_rewrite("tests.plugin.serving")

from tests.plugin.serving import serve_fixture  # noqa: E402, F401
