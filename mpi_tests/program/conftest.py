import pytest

pytest.register_assert_rewrite("program", "installed")


@pytest.fixture
def lab(tmp_path):
    from program import Lab
    return Lab(tmp_path)


def pytest_sessionfinish(session, exitstatus):
    """CTest shows a file as skipped, instead of passed, if all of its tests were."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "passed" not in outcomes:
        session.exitstatus = 77
