import pytest

from support.apache import Driver


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    for value in arguments.values():
        if isinstance(value, Driver):
            if failure := value.run(pyfuncitem.obj, arguments):
                pytest.fail(failure, pytrace=False)
            return True
    return None


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    """Its threads have small stacks, on which kernels must not depend."""
    conf = {"spark.master": "local[*]", "spark.default.parallelism": "2", "spark.driver.defaultJavaOptions": "-Xss512k"}
    with Driver.start(tmp_path_factory.mktemp("local"), conf | {"spark.driver.memory": "2g"}) as driver:
        yield driver
