import time


def until(condition, driver=None):
    """The first true value of `condition`, which gets a new reading each time if there is a driver."""
    deadline = time.monotonic() + 60
    while not (value := condition(driver.read()) if driver else condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def wake(driver):
    driver.wake()
    until(lambda reading: reading.awake, driver)


def picture(driver):
    return until(lambda: (image := driver.picture()) is not None and [image])[0]
