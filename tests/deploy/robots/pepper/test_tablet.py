from tests.deploy.robots.pepper.waiting import until

PAGE = "http://desk.invalid:8080/kiosk?key=secret"


def test_a_displaced_page_comes_back_without_being_reloaded(driver, other, pepper):
    driver.show(PAGE)
    until(lambda: pepper.report().page == PAGE)
    other.call("ALTabletService.hideWebview")
    until(lambda: pepper.report().page == PAGE)
    assert pepper.report().page_loads == 1
    driver.show(None)
    until(lambda: pepper.report().page is None)


def test_a_localhost_page_is_explained_without_its_key(driver, caplog):
    driver.show("http://localhost:8080/kiosk?key=secret")
    until(lambda: "cannot reach localhost" in caplog.text)
    assert "secret" not in caplog.text
    assert driver.read().battery == 100


def test_leaving_clears_the_eyes_the_page_the_voice_and_the_camera(driver, pepper):
    driver.light(0x00FF00)
    driver.show(PAGE)
    driver.say("On and on. " * 100)
    until(lambda _: (now := pepper.report()).eyes == 0x00FF00 and now.page and now.speaking, driver)
    driver.close(hand_back=False)
    until(lambda: not ((now := pepper.report()).page or now.speaking or now.cameras))
    assert pepper.report().eyes == 0xFFFFFF
